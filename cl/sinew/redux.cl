R"CL(// One instruction reduces a warp, from compute capability 8.0.
int warp_sum(int x) {
  asm volatile("redux.sync.add.s32 %0, %0, -1;" : "+r"(x));
  return x;
}
int warp_min(int x) {
  asm volatile("redux.sync.min.s32 %0, %0, -1;" : "+r"(x));
  return x;
}
// Keys that order as the floats do, with NaN first and the two zeros equal.
int float_key(float x) {
  const int bits = as_int(x + 0.0f);
  return x != x ? INT_MIN : bits ^ (bits >> 31 & INT_MAX);
}
float key_float(int key) { return as_float(key ^ (key >> 31 & INT_MAX)); }
)CL"
