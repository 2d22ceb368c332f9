R"CL(// 2^(y log2|x|) in double, to about 34 bits. So a power that a float can hold comes out exact.
static $T inline_$T_pow($T x, $T y) {
  typedef double$W wide;
  const $T size = fabs(x);
  $T n;
  const wide m = convert_double$W(mantissa_$T(size, &n));
  const wide s = (m - 1.0) / (m + 1.0), z = s * s;
  wide series = fma((wide)(0.340740273781011), z, (wide)(0.411672119352246));
  series = fma(series, z, (wide)(0.577083596014047));
  series = fma(series, z, (wide)(0.961796673276722));
  series = fma(series, z, (wide)(2.88539008179015));
  wide t = fma(series, s, convert_double$W(log_with_ends_$T(size, n))) * convert_double$W(y);
  t = t < -200.0 ? (wide)(-200.0) : t;
  t = t > 200.0 ? (wide)(200.0) : t;

  // Adding this rounds to a whole number, and leaves it in the low bits as a biased exponent.
  const double rounder = 0x1.8p52 + 1023.0;
  const wide rounded = t + rounder, f = t - (rounded - rounder);
  wide tail = fma((wide)(1.51961566012157e-5), f, (wide)(1.54667563444001e-4));
  tail = fma(tail, f, (wide)(1.33339350552538e-3));
  tail = fma(tail, f, (wide)(9.61803813196124e-3));
  tail = fma(tail, f, (wide)(0.0555041036599206));
  tail = fma(tail, f, (wide)(0.240226510665619));
  tail = fma(tail, f, (wide)(0.693147180704532));
  $T power = convert_$T(fma(tail, f, (wide)(1.0)) * as_double$W(as_ulong$W(rounded) << 52));

  // Every float from 2^24 is an even number.
  const $T low = fabs(y) < 0x1p24f ? y : ($T)(0.0f);
  const $I whole = convert_$I(low);
  const $T signed_power = as_$T(as_$U(power) | (as_$U(x) & as_$U(whole) << 31));
  const $T with_fraction = x < 0.0f && x > -INFINITY ? ($T)(NAN) : power;
  power = convert_$T(whole) == low ? signed_power : with_fraction;
  return y == 0.0f || x == 1.0f || (x == -1.0f && fabs(y) == INFINITY) ? ($T)(1.0f) : power;
}
)CL"
