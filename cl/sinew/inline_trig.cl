R"CL(// Sines, cosines and tangents, with the same bits at every width.

// sin(x + turns pi / 2), for |x| up to 2^20.
static $T turned_sine_$T($T x, uint turns) {
  // Adding this rounds to a whole number, and leaves it in the low bits.
  const float rounder = 0x1.8p23f;
  const $T rounded = fma(x, ($T)(M_2_PI_F), ($T)(rounder)), n = rounded - rounder;
  $T r = fma(n, ($T)(-1.57079637f), x);
  r = fma(n, ($T)(1.71512451e-15f), fma(n, ($T)(4.37113883e-8f), r));
  const $T z = r * r;
  $T odd = fma(($T)(-0.000194941153f), z, ($T)(0.00833200663f));
  odd = fma(fma(odd, z, ($T)(-0.166666523f)), z * r, r);
  $T even = fma(($T)(2.44103758e-5f), z, ($T)(-0.00138871209f));
  even = fma(fma(fma(even, z, ($T)(0.0416666418f)), z, ($T)(-0.5f)), z, ($T)(1.0f));
  const $U quadrant = as_$U(rounded) + turns;
  return as_$T(as_$U((quadrant & 1u) == 0u ? odd : even) ^ (quadrant & 2u) << 30);
}
// Larger angles go to the library one at a time, since in a vector they spoil PoCL's other lanes.
#define TRIGONOMETRIC(name, usual)                                          \
  static __attribute__((noinline)) $T far_$T_##name($T x, $T found) {       \
    for (int i = 0; i < vec_step($T); ++i) {                                \
      const float angle = ((float*)&x)[i];                                  \
      if (fabs(angle) > 0x1p20f) ((float*)&found)[i] = name(angle);         \
    }                                                                       \
    return found;                                                           \
  }                                                                         \
  static $T inline_$T_##name($T x) {                                        \
    const $T found = usual;                                                 \
    return $A(fabs(x) > 0x1p20f) ? far_$T_##name(x, found) : found;         \
  }
TRIGONOMETRIC(sin, x == 0.0f ? x : turned_sine_$T(x, 0))
TRIGONOMETRIC(cos, turned_sine_$T(x, 1))
TRIGONOMETRIC(tan, x == 0.0f ? x : turned_sine_$T(x, 0) / turned_sine_$T(x, 1))
#undef TRIGONOMETRIC
)CL"
