R"CL(// True in the last of `groups` groups to arrive, which then sees what all the others stored.
// The counter is left at 0 for the next launch.
bool arrives_last(volatile global uint* counter, uint groups, local uint* ticket) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    $F;
    *ticket = atomic_inc(counter);
    if (*ticket == groups - 1) {
      *counter = 0;
      $F;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return *ticket == groups - 1;
}
)CL"
