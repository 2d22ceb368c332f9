R"CL(// PoCL's vload and vstore move a vector in pieces, which its optimiser often fails to join.
typedef struct __attribute__((packed)) { $T lanes; } unaligned_$T;
)CL"
