R"CL(// Of the two floats around x, the odd one. Rounding that to fewer bits is the same as rounding x.
float round_to_odd_$T($T x) {
#if $0  // whether x is floating
  float nearest = (float)x;
  if (nearest == x || !isfinite(nearest) || (as_int(nearest) & 1) != 0) return nearest;
  return as_float(as_int(nearest) + ((nearest < x) == (as_int(nearest) >= 0) ? 1 : -1));
#else
  // An integer is cut to 24 bits first, since rusticl does not tell it from its nearest float.
  const ulong size = x < 0 ? -(ulong)x : (ulong)x, last = (ulong)1 << max(40 - (int)clz(size), 0);
  const float odd = (float)((size & -last) | ((size & (last - 1)) != 0 ? last : 0));
  return x < 0 ? -odd : odd;
#endif
}
)CL"
