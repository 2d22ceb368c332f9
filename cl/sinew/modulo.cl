R"CL(// Neither 0 nor a signed -1 reaches the division, where both may trap.
$T modulo_$T($T a, $T b) {
  const $T zero = ($T)(0), one = ($T)(1), minus_one = ~zero < zero ? ~zero : zero;
  return a % (b == zero || b == minus_one ? one : b);
}
)CL"
