R"CL(// A barrier across groups. A driver need not run all groups at once, as when it shares the device,
// so only those that are known to be running take part.

// The words of the shared state, which are 0 between launches but for the barrier's top bit.
enum { BARRIER_WORD, ARRIVED_WORD, MEMBERS_WORD, DEPARTED_WORD };
// The first group to arrive gives the others this many reads of memory, about a millisecond.
#define JOINING_POLLS 4096

// Gives the number of members, and in the high word this group's place. A place past the members
// means that the group came too late, and must leave.
ulong join_groups(volatile global uint* state, local ulong* answer) {
  if (get_local_id(0) == 0) {
    const uint groups = get_num_groups(0), place = atomic_inc(state + ARRIVED_WORD);
    if (place == 0) {
      uint arrived = 1;
      for (int poll = 0; poll < JOINING_POLLS && arrived < groups; ++poll)
        arrived = state[ARRIVED_WORD];
      state[MEMBERS_WORD] = arrived;
    }
    uint members;
    while ((members = state[MEMBERS_WORD]) == 0) {
    }
    *answer = upsample(place, members);
    $F;
    if (atomic_inc(state + DEPARTED_WORD) == groups - 1)
      state[ARRIVED_WORD] = state[MEMBERS_WORD] = state[DEPARTED_WORD] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return *answer;
}

// The members' additions total 2^31, so the top bit flips when the last one arrives.
bool await_all_groups(volatile global uint* state, uint place, uint members) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    volatile global uint* const word = state + BARRIER_WORD;
    const uint share = place == 0 ? 0x80000001u - members : 1;
    uint before, now;
    asm volatile("atom.add.release.gpu.global.u32 %0, [%1], %2;"
                 : "=r"(before) : "l"(word), "r"(share) : "memory");
    do {
      asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(now) : "l"(word) : "memory");
    } while (((before ^ now) & 0x80000000u) == 0);
    // One acquiring load costs less than a fence, or than acquiring at each poll.
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(now) : "l"(word) : "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return true;
}
)CL"
