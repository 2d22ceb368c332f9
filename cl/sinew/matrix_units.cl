R"CL(// A warp adds the product of 16 rows and 8 columns, of 64 bytes each, to its sums. Thread 4 g + t
// holds the t-th 16 bytes of column g and of the rows g and g + 8, whose words alternate in `first`
// and `second`. It keeps the sums of those rows with the columns 2 t and 2 t + 1. Rows and columns
// give their terms in one order, so that order need not be the instruction's own.
#define MMA(shape, sum, factor, a0, a1, a2, a3, b0, b1)                                    \
  asm volatile("mma.sync.aligned." shape " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, " \
               "{%0, %1, %2, %3};"                                                         \
               : sum(d0), sum(d1), sum(d2), sum(d3)                                        \
               : factor(a0), factor(a1), factor(a2), factor(a3), factor(b0), factor(b1))

#define DEFINE_MMA(name, shape)                                                            \
  static inline float4 name(float4 sums, uint4 first, uint4 second, uint4 column) {        \
    float d0 = sums.x, d1 = sums.y, d2 = sums.z, d3 = sums.w;                              \
    MMA(shape, "+f", "r", first.x, first.y, first.z, first.w, column.x, column.y);         \
    MMA(shape, "+f", "r", second.x, second.y, second.z, second.w, column.z, column.w);     \
    return (float4)(d0, d1, d2, d3);                                                       \
  }
DEFINE_MMA(mma_f16, "m16n8k16.row.col.f32.f16.f16.f32")
DEFINE_MMA(mma_bf16, "m16n8k16.row.col.f32.bf16.bf16.f32")
DEFINE_MMA(mma_tf32, "m16n8k8.row.col.f32.tf32.tf32.f32")

static inline double4 mma_f64(double4 sums, double2 first, double2 second, double2 column) {
  double d0 = sums.x, d1 = sums.y, d2 = sums.z, d3 = sums.w;
  MMA("m16n8k8.row.col.f64.f64.f64.f64", "+d", "d", first.x, first.y, second.x, second.y,
      column.x, column.y);
  return (double4)(d0, d1, d2, d3);
}

static inline double4 mma_f32(double4 sums, float4 first, float4 second, float4 column) {
  sums = mma_f64(sums, convert_double2(first.lo), convert_double2(first.hi),
                 convert_double2(column.lo));
  return mma_f64(sums, convert_double2(second.lo), convert_double2(second.hi),
                 convert_double2(column.hi));
}
)CL"
