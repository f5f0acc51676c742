// Adds up lists of `count` integers that lie end to end. Dimension 0 runs over a list's entries, and
// dimension 1 over the first lists, each of which receives the sum of itself and every so many of those after
// it.
kernel void add_lists(global ulong* sums, uint count, uint lists) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  ulong sum = 0;
#pragma unroll 8
  for (uint list = get_global_id(1); list < lists; list += get_global_size(1)) sum += sums[list * count + i];
  sums[get_global_id(1) * count + i] = sum;
}
