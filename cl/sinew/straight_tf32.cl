R"CL(// One instruction rounds to 11 bits. Unlike `round_to_tf32`, it takes a tie to the even side.
float straight_tf32(float x) {
  uint bits;
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return as_float(bits);
}
)CL"
