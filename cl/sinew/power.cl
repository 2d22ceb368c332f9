R"CL(// By squaring. A negative exponent divides as integers do: only 1 and -1 leave more than 0.
$T power_$T($T base, $T exponent) {
  const $U one = ($U)(1), none = ($U)(0);
  $U result = one, factor = as_$U(base);
  const $U steps = exponent < ($T)(0) ? -as_$U(exponent) : as_$U(exponent);
  for ($U rest = steps; $A(rest != none); rest >>= 1) {
    result *= (rest & one) == one ? factor : one;
    factor *= factor;
  }
  return exponent < ($T)(0) && base != ($T)(1) && base != ($T)(-1) ? ($T)(0) : as_$T(result);
}
)CL"
