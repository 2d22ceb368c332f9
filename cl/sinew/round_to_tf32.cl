R"CL(// The nearest float of 11 bits. NaN stays.
$T round_to_tf32_$T($T x) {
  return x == x ? as_$T((as_$U(x) + 0x1000) & 0xffffe000) : x;
}
)CL"
