R"CL(// Exponentials within about one unit in the last place, and with the same bits at every width. A
// CPU's own are calls, around which every vector register is saved.

// Adding this rounds to a whole number n, and leaves it in the low bits as two biased exponents.
#define EXP_ROUNDER (0x1.8p23f + 254.0f)

// 2^n e^r. The power of two goes in halves, since it may be too large or too small for a float.
$T scaled_exp_$T($T rounded, $T r) {
  $T tail = fma(($T)(0.00138144672f), r, ($T)(0.00836878084f));
  tail = fma(tail, r, ($T)(0.0416683927f));
  tail = fma(tail, r, ($T)(0.166665196f));
  tail = fma(tail, r, ($T)(0.49999994f));
  const $U first = as_$U(rounded) >> 1 << 23;
  return (fma(tail, r * r, r) + 1.0f) * as_$T(first) * as_$T((as_$U(rounded) << 23) - first);
}
// What vanishes is not computed, since a CPU is slow to underflow.
$T inline_$T_exp($T x) {
  const $T held = x < -104.0f ? ($T)(0.0f) : x > 89.0f ? ($T)(89.0f) : x;
  const $T rounded = fma(held, ($T)(1.44269502f), ($T)(EXP_ROUNDER));
  const $T n = rounded - EXP_ROUNDER;
  const $T r = fma(n, ($T)(1.90465432e-9f), fma(n, ($T)(-0.693147182f), held));
  const $T power = scaled_exp_$T(rounded, r);
  return x < -104.0f ? ($T)(0.0f) : power;
}
$T inline_$T_exp2($T x) {
  const $T held = x < -150.0f ? ($T)(0.0f) : x > 128.0f ? ($T)(128.0f) : x;
  const $T rounded = held + EXP_ROUNDER;
  const $T power = scaled_exp_$T(rounded, (held - (rounded - EXP_ROUNDER)) * 0.693147182f);
  return x < -150.0f ? ($T)(0.0f) : power;
}
)CL"
