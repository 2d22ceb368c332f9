R"CL(// 2^x to about 2e-7, and 0 where it would be nearly subnormal, which a CPU is slow to compute with.
$T quick_exp2_$T($T x) {
  const $T held = x < -124.0f ? ($T)(-127.0f) : x > 128.0f ? ($T)(128.0f) : x;
  // Adding this rounds to a whole number, and leaves it in the low bits as a biased exponent.
  const $T rounder = ($T)(0x1.8p23f + 127.0f);
  const $T whole = held + rounder;
  const $T f = held - (whole - rounder);
  $T power = fma(($T)(0.00132647261f), f, ($T)(0.00967151299f));
  power = fma(power, f, ($T)(0.0555073358f));
  power = fma(power, f, ($T)(0.240222424f));
  power = fma(power, f, ($T)(0.693147004f));
  return fma(power, f, ($T)(1.0f)) * as_$T(as_$U(whole) << 23);
}
)CL"
