R"CL(// A barrier across all groups, which must all be running. Their additions total 2^31, so the
// counter's top bit flips when the last one arrives, and it never needs resetting.
bool await_all_groups(volatile global uint* counter) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    const uint share = get_group_id(0) == 0 ? 0x80000001u - (uint)get_num_groups(0) : 1;
    $F;
    const uint before = atomic_add(counter, share);
    while (((before ^ *counter) & 0x80000000u) == 0) {
    }
    $F;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return true;
}
)CL"
