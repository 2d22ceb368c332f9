R"CL(// Logarithms within two units in the last place, and with the same bits at every width.

// Returns m in [1 / sqrt(2), sqrt(2)), such that a positive x is 2^exponent m.
static $T mantissa_$T($T x, $T* exponent) {
  const $U bits = as_$U(x < FLT_MIN ? x * 0x1p23f : x) - 0x3f3504f3u;
  *exponent = convert_$T(as_$S(bits) >> 23) - (x < FLT_MIN ? ($T)(23.0f) : ($T)(0.0f));
  return as_$T((bits & 0x7fffffu) + 0x3f3504f3u);
}
// log(1 + f), where 1 + f is such a mantissa.
static $T short_log1p_$T($T f) {
  $T tail = fma(($T)(-0.0762317032f), f, ($T)(0.129147291f));
  tail = fma(tail, f, ($T)(-0.132475004f));
  tail = fma(tail, f, ($T)(0.141805962f));
  tail = fma(tail, f, ($T)(-0.166084304f));
  tail = fma(tail, f, ($T)(0.200020134f));
  tail = fma(tail, f, ($T)(-0.250016093f));
  tail = fma(tail, f, ($T)(0.333333254f));
  return fma(fma(tail, f, ($T)(-0.499999881f)), f * f, f);
}
// The logarithm of x in any base. It is `usual` unless x is at or past an end of the domain.
static $T log_with_ends_$T($T x, $T usual) {
  const $T ends = x == 0.0f ? ($T)(-INFINITY) : x < 0.0f ? ($T)(NAN) : x;
  return x > 0.0f && x < INFINITY ? usual : ends;
}
static $T inline_$T_log($T x) {
  $T n;
  const $T rest = short_log1p_$T(mantissa_$T(x, &n) - 1.0f);
  return log_with_ends_$T(x, fma(n, ($T)(M_LN2_F), rest));
}
static $T inline_$T_log2($T x) {
  $T n;
  const $T rest = short_log1p_$T(mantissa_$T(x, &n) - 1.0f);
  return log_with_ends_$T(x, fma(rest, ($T)(M_LOG2E_F), n));
}
static $T inline_$T_log1p($T x) {
  const $T sum = 1.0f + x;
  $T n;
  const $T m = mantissa_$T(sum, &n);
  // What the sum lost is added at the scale of m. Past 2^24 it is negligible.
  const $T scale = as_$T(as_$U(m) - as_$U(sum) + as_uint(1.0f));
  const $T f = fma(x - (sum - 1.0f), sum < 0x1p24f ? scale : ($T)(0.0f), m - 1.0f);
  return x == 0.0f ? x : log_with_ends_$T(sum, fma(n, ($T)(M_LN2_F), short_log1p_$T(f)));
}
)CL"
