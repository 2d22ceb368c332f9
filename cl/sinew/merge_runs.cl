R"CL(bool before(key a, key b) { return a PRECEDES b || (b != b && a == a); }

// One pass of a stable merge sort: in each row, sorted runs of `run` keys join in pairs.
kernel void merge_runs(global const key* keys, global const long* places, global key* merged_keys,
                       global long* merged_places, long rows, long length, long run, long span) {
  const long spans = (length + span - 1) / span;
  const long item = get_global_id(0);
  if (item >= rows * spans) return;
  const long row = item / spans * length;
  long at = row + item % spans * span;
  for (const long end = min(at + span, row + length); at < end;) {
    const long first = row + ((at - row) & -(2 * run));
    const long middle = min(first + run, row + length);
    const long last = min(middle + run, row + length);
    // Finds how far the left run has got by the output `at`.
    long left = max(first, at - (last - middle));
    for (long high = min(middle, at); left < high;) {
      const long guess = (left + high) >> 1;
      if (before(keys[middle + at - guess - 1], keys[guess])) {
        high = guess;
      } else {
        left = guess + 1;
      }
    }
    for (long right = middle + at - left; at < min(end, last); ++at) {
      const bool overtakes = right < last && (left == middle || before(keys[right], keys[left]));
      const long from = overtakes ? right : left;
      right += overtakes;
      left += !overtakes;
      merged_keys[at] = keys[from];
      merged_places[at] = run == 1 ? from - row : places[from];
    }
  }
}
)CL"
