R"CL(// A hint that reads nothing. OpenCL's own does nothing on PoCL.
#ifdef __clang__
#define FETCH_AHEAD(at) (__builtin_prefetch(at), 0)
#else
#define FETCH_AHEAD(at) (prefetch(at, 16), 0)
#endif
)CL"
