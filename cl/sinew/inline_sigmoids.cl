R"CL(// tanh and erf, from the exponentials. Both round to 1 soon, so their arguments are held there.
static $T inline_$T_tanh($T x) {
  const $T twice = 2.0f * (fabs(x) > 10.0f ? ($T)(10.0f) : fabs(x));
  const $T rounded = fma(twice, ($T)(M_LOG2E_F), ($T)(EXP_ROUNDER));
  const $T scale = as_$T((as_$U(rounded) - 127u) << 23);
  const $T grown = fma(short_expm1_$T(past_whole_$T(twice, rounded)), scale, scale - 1.0f);
  return as_$T(as_$U(grown / (grown + 2.0f)) | (as_$U(x) & 0x80000000u));
}
static $T inline_$T_erf($T x) {
  const $T size = fabs(x) > 4.0f ? ($T)(4.0f) : fabs(x), z = size * size, past = size - 0.875f;
  $T series = fma(($T)(-0.000603366003f), z, ($T)(0.00500137592f));
  series = fma(series, z, ($T)(-0.0267720427f));
  series = fma(series, z, ($T)(0.112819605f));
  series = fma(series, z, ($T)(-0.376125067f));
  series = fma(series, z, ($T)(0.128379151f));
  $T log2_erfc = fma(($T)(-0.00186009239f), past, ($T)(0.0147510776f));
  log2_erfc = fma(log2_erfc, past, ($T)(-0.066791296f));
  log2_erfc = fma(log2_erfc, past, ($T)(-1.19264376f));
  log2_erfc = fma(log2_erfc, past, ($T)(-3.5060513f));
  log2_erfc = fma(log2_erfc, past, ($T)(-2.21139836f));
  const $T near = fma(series, size, size), far = 1.0f - short_exp2_$T(log2_erfc);
  return as_$T(as_$U(past < 0.0f ? near : far) | (as_$U(x) & 0x80000000u));
}
)CL"
