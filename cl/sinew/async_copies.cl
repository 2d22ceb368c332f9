R"CL(// Copies 16 bytes to local memory, past the registers. A copy that is not wanted gives zeros.
static inline bool start_copy(local void* to, const global void* from, bool wanted) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :: "r"((uint)(size_t)to), "l"(from), "r"(wanted ? 16 : 0) : "memory");
  return true;
}

static inline bool close_copies(void) {
  asm volatile("cp.async.commit_group;" ::: "memory");
  return true;
}

// Waits until only the last `pending` batches of this thread are in flight.
#define DEFINE_AWAIT(pending)                                         \
  static inline bool await_copies_##pending(void) {                   \
    asm volatile("cp.async.wait_group " #pending ";" ::: "memory");   \
    return true;                                                      \
  }
DEFINE_AWAIT(0)
DEFINE_AWAIT(1)

// A warp reads four squares, of 8 lines of 16 bytes. Each thread names one of those lines.
#define DEFINE_READ(name, order)                                                                 \
  static inline uint4 name(const local void* line) {                                             \
    uint x, y, z, w;                                                                             \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" order ".shared.b16 {%0, %1, %2, %3}, [%4];"     \
                 : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "r"((uint)(size_t)line) : "memory");     \
    return (uint4)(x, y, z, w);                                                                  \
  }
DEFINE_READ(read_squares, "")
DEFINE_READ(read_transposed, ".trans")
)CL"
