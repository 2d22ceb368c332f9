R"CL(// The kernels of a radix sort and of a radix selection. Each looks at the 8 bits of a key from
// bit `amount` up. Arrays of counts and offsets have the axes (row, digit, part).
#define DIGIT_OF(k) ((int)((k) >> amount) & 255)

#if defined(count_digits_WANTED) || defined(count_matching_WANTED)
// Counts the digits of one part. If `filters`, only among the keys whose higher digits are `prefix`.
void count_part(global const source* in, global int* counts, local int* bins, bool filters,
                key prefix, SIZES) {
  FIND_PART;
  in += row * length + from;
  for (int i = get_local_id(0); i < 4 * 256; i += GROUP) bins[i] = 0;
  SYNC;
  // Neighbours count in different copies, so that equal digits seldom wait for each other.
  const int count = end - from;
#pragma unroll 4
  for (int i = get_local_id(0); i < count; i += GROUP) {
    const key k = READ_KEY(in, i);
    const bool counted = !filters || k >> amount >> 8 == prefix;
#if GROUP == 1
    bins[DIGIT_OF(k) * 4 + (i & 3)] += counted;
#else
    if (counted) atomic_inc(bins + DIGIT_OF(k) * 4 + (i & 3));
#endif
  }
  SYNC;
  for (int d = get_local_id(0); d < 256; d += GROUP) {
    const int4 copies = vload4(d, bins);
    counts[(row * 256 + d) * parts + part] = copies.x + copies.y + copies.z + copies.w;
  }
}
#endif

#ifdef count_digits_WANTED
kernel void count_digits(global const source* restrict in, global int* restrict counts, SIZES) {
  local int bins[4 * 256];
  count_part(in, counts, bins, false, 0, rows, length, parts, part_length, amount);
}
#endif

#ifdef count_matching_WANTED
kernel void count_matching(global const source* restrict in, global const ulong* restrict prefixes,
                           global int* restrict counts, SIZES) {
  local int bins[4 * 256];
  count_part(in, counts, bins, true, prefixes[get_group_id(0) / parts], rows, length, parts,
             part_length, amount);
}
#endif

#ifdef decode_keys_WANTED
kernel void decode_keys(global const ulong* keys, global bits* elements, SIZES) {
  if (get_global_id(0) < rows) elements[get_global_id(0)] = element_of_key(keys[get_global_id(0)]);
}
#endif

#ifdef scatter_digits_WANTED
#define HELD (1 << HELD_BITS)
// A team is a run of work-items that ranks its items together: a warp, where there is one.
#define TEAM (GROUP < 32 ? GROUP : 32)
#define TEAMS (GROUP / TEAM)

#if HAS_WARPS
#define SYNC_TEAM asm volatile("bar.warp.sync -1;" ::: "memory")
#else
#define SYNC_TEAM SYNC
#endif

// Has a bit for each work-item of the team whose `digit` is the same.
uint peers_of(uint digit, local uchar* digits) {
  uint peers = 0;
#if HAS_WARPS
#pragma unroll
  for (int bit = 0; bit < 8; ++bit) {
    uint others;
    asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1;"
                 "@set not.b32 %0, %0; }" : "=r"(others) : "r"(digit & 1 << bit));
    peers |= others;
  }
  return ~peers;
#else
  digits[get_local_id(0)] = digit;
  SYNC;
  for (int i = 0; i < TEAM; ++i)
    peers |= (uint)(digits[get_local_id(0) / TEAM * TEAM + i] == digit) << i;
  return peers;
#endif
}

// Turns each team's count of each digit into the place in the sorted tile where those items start.
void find_starts(local ushort* counts, local ushort* totals) {
  const int me = get_local_id(0);
  for (int d = me; d < 256; d += GROUP) {
    int total = 0;
    for (int team = 0; team < TEAMS; ++team) total += counts[team * 256 + d];
    totals[d] = total;
  }
  SYNC;
  for (int block = me; block < 16; block += GROUP) {
    int total = 0;
    for (int d = block * 16; d < block * 16 + 16; ++d) {
      const int count = totals[d];
      totals[d] = total;
      total += count;
    }
    totals[256 + block] = total;
  }
  SYNC;
  for (int d = me; d < 256; d += GROUP) {
    int start = totals[d];
    for (int block = 0; block < 16; ++block) start += block < d / 16 ? totals[256 + block] : 0;
    for (int team = 0; team < TEAMS; ++team) {
      const int count = counts[team * 256 + d];
      counts[team * 256 + d] = start;
      start += count;
    }
  }
  SYNC;
}

// Moves each item of one part to the next place of its digit, from `offsets` on. A group sorts a
// tile by digit first, so that neighbours write to neighbouring places.
kernel void scatter_digits(global const source* restrict in, global const long* restrict offsets,
                           global result* restrict out, SIZES) {
  local long next[256];
  FIND_PART;
  const int me = get_local_id(0);
  in += row * length;
  out += row * length;
  for (int d = me; d < 256; d += GROUP) next[d] = offsets[(row * 256 + d) * parts + part];
#if GROUP == 1
  for (long i = from; i < end; ++i) {
    const item each = READ(in, i);
    out[next[DIGIT_OF(KEY_OF(each))]++] = RESULT_OF(each);
  }
#else
  local item tile[GROUP * HELD];
  local ushort counts[TEAMS * 256], totals[256 + 16] __attribute__((aligned(16)));
  local uchar digits[GROUP];
  local long origin[256];
  local ushort* const team_counts = counts + me / TEAM * 256;
  const int first = me / TEAM * TEAM * HELD + me % TEAM;
  for (long at = from; at < end; at += GROUP * HELD) {
    const int count = min(end - at, (long)(GROUP * HELD));
    item mine[HELD];
    int rank[HELD];
#pragma unroll
    for (int j = 0; j < HELD; ++j) {
      const int i = first + j * TEAM;
      mine[j] = READ(in, at + min(i, count - 1));
      if (i >= count) mine[j] = LAST_ITEM;
    }
    for (int d = me % TEAM; d < 256; d += TEAM) team_counts[d] = 0;
    SYNC;
#if HAS_WARPS
#pragma unroll
#endif
    for (int j = 0; j < HELD; ++j) {
      const int digit = DIGIT_OF(KEY_OF(mine[j]));
      const uint peers = peers_of(digit, digits);
      rank[j] = team_counts[digit] + popcount(peers & ((1U << me % TEAM) - 1));
      SYNC_TEAM;
      if (peers >> me % TEAM == 1) team_counts[digit] = rank[j] + 1;
      if (HAS_WARPS) SYNC_TEAM;
    }
    SYNC;
    find_starts(counts, totals);
#pragma unroll
    for (int j = 0; j < HELD; ++j) tile[team_counts[DIGIT_OF(KEY_OF(mine[j]))] + rank[j]] = mine[j];
    for (int d = me; d < 256; d += GROUP) {
      origin[d] = next[d] - counts[d];
      next[d] += (d < 255 ? counts[d + 1] : GROUP * HELD) - counts[d];
    }
    SYNC;
#pragma unroll
    for (int j = 0; j < HELD; ++j) {
      const int i = me + j * GROUP;
      const item each = tile[i];
      if (i < count) out[origin[DIGIT_OF(KEY_OF(each))] + i] = RESULT_OF(each);
    }
  }
#endif
}
#endif
)CL"
