R"CL(// The cores of a CPU divide each phase of a loop into shares. A core claims its own share, and then
// any that nobody has claimed. So it waits only for work that has begun, and never for a core that
// the driver or the system has not given it. The lowering calls each function as an expression, so
// all return a value.

// A share has two lines of the cache. The first counts its claims and its completions, and the
// second the phases that its core has passed. All words are 0 between launches.
#define SHARE_WORD(share) (state + 32 * (share))
#define PHASE_WORD(core) (SHARE_WORD(core) + 16)
#define DEPARTED_WORD (state + 1)
// A few milliseconds. A core that waits longer is taking the time of the one that it waits for.
#define SHARE_POLLS (1 << 23)

bool claim_share(volatile global uint* state, uint core, uint share) {
  const uint unclaimed = 2 * *PHASE_WORD(core);
  return *SHARE_WORD(share) == unclaimed &&
         atomic_cmpxchg(SHARE_WORD(share), unclaimed, unclaimed + 1) == unclaimed;
}

bool finish_share(volatile global uint* state, uint share) {
  return atomic_inc(SHARE_WORD(share)) != 0;
}

bool leave_shares(volatile global uint* state) {
  const uint cores = get_num_groups(0);
  if (atomic_inc(DEPARTED_WORD) != cores - 1) return false;
  for (uint core = 0; core < cores; ++core) *SHARE_WORD(core) = *PHASE_WORD(core) = 0;
  *DEPARTED_WORD = 0;
  return false;
}

// Gives false if this core has left the loop. The core that finishes a phase's last share never
// waits, so it goes on.
bool await_shares(volatile global uint* state, uint core) {
  const uint finished = 2 * *PHASE_WORD(core) + 2, cores = get_num_groups(0);
  for (uint share = 0, polls = 0; share < cores; ++share) {
    while (as_int(*SHARE_WORD(share) - finished) < 0) {
      if (++polls == SHARE_POLLS) return leave_shares(state);
    }
  }
  // An atomic is also the fence before the next phase's loads.
  atomic_inc(PHASE_WORD(core));
  return true;
}
)CL"
