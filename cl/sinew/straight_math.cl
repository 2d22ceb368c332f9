R"CL(// NVIDIA's sqrt and division branch for rare cases, and nothing is scheduled across a branch.
// This root is correctly rounded too, after one Newton step.
float normal_sqrt(float x) {
  float inverse;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
  const float guess = x * inverse;
  return fma(fma(-guess, guess, x), 0.5f * inverse, guess);
}
// Tiny inputs are scaled out of the way.
float straight_sqrt(float x) {
  const bool tiny = x < 0x1p-100f;
  const float root = normal_sqrt(tiny ? x * 0x1p64f : x);
  return x == 0.0f || x == INFINITY ? x : tiny ? root * 0x1p-32f : root;
}
float straight_exp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
float straight_reciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
)CL"
