R"CL($T mix_$T($T z) {
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9UL;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebUL;
  return z ^ (z >> 31);
}

// Word `counter` of the stream `seed`: SplitMix64, with the stream's key mixed in a second time
// so that no stream is a shifted copy of another.
$T random_$T($T seed, $T counter) {
  const $T key = mix_$T(seed + 0x9e3779b97f4a7c15UL);
  return mix_$T((key + counter * 0x9e3779b97f4a7c15UL) ^ (key >> 17 | key << 47));
}
)CL"
