R"CL(// Exponentials within about one unit in the last place, and with the same bits at every width. A
// CPU's own are calls, around which every vector register is saved.

// Adding this rounds to a whole number n, and leaves it in the low bits as two biased exponents.
#define EXP_ROUNDER (0x1.8p23f + 254.0f)

// x - n log(2)
static $T past_whole_$T($T x, $T rounded) {
  const $T n = rounded - EXP_ROUNDER;
  return fma(n, ($T)(1.90465432e-9f), fma(n, ($T)(-0.693147182f), x));
}
// e^r - 1, for |r| up to log(2) / 2.
static $T short_expm1_$T($T r) {
  $T tail = fma(($T)(0.00138144672f), r, ($T)(0.00836878084f));
  tail = fma(tail, r, ($T)(0.0416683927f));
  tail = fma(tail, r, ($T)(0.166665196f));
  return fma(fma(tail, r, ($T)(0.49999994f)), r * r, r);
}
// 2^n e^r. The power of two goes in halves, since it may be too large or too small for a float.
static $T scaled_exp_$T($T rounded, $T r) {
  const $U first = as_$U(rounded) >> 1 << 23;
  return (short_expm1_$T(r) + 1.0f) * as_$T(first) * as_$T((as_$U(rounded) << 23) - first);
}
// 2^x, for x from -150 to 128.
static $T short_exp2_$T($T x) {
  const $T rounded = x + EXP_ROUNDER;
  return scaled_exp_$T(rounded, (x - (rounded - EXP_ROUNDER)) * 0.693147182f);
}
// What vanishes is not computed, since a CPU is slow to underflow.
static $T inline_$T_exp($T x) {
  const $T held = x < -104.0f ? ($T)(0.0f) : x > 89.0f ? ($T)(89.0f) : x;
  const $T rounded = fma(held, ($T)(M_LOG2E_F), ($T)(EXP_ROUNDER));
  const $T power = scaled_exp_$T(rounded, past_whole_$T(held, rounded));
  return x < -104.0f ? ($T)(0.0f) : power;
}
static $T inline_$T_exp2($T x) {
  const $T power = short_exp2_$T(x < -150.0f ? ($T)(0.0f) : x > 128.0f ? ($T)(128.0f) : x);
  return x < -150.0f ? ($T)(0.0f) : power;
}
)CL"
