// Histograms of 64-bit integers, each as a low and a high word, so that no 64-bit atomics are needed. A
// work-group fills one in local memory, and then adds it to the global one. No order of additions changes a
// sum.

static inline void clear_histogram(local uint* words, uint count) {
  for (uint k = get_local_id(0); k < count; k += get_local_size(0)) words[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
}

static inline void add_to_bin(local uint* words, uint bin, ulong weight) {
  const uint carry = atomic_add(words + 2 * bin, (uint)weight) > ~(uint)weight;
  atomic_add(words + 2 * bin + 1, (uint)(weight >> 32) + carry);
}

static inline void add_histogram(local const uint* words, uint count, global uint* total) {
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint k = 2 * get_local_id(0); k < count; k += 2 * get_local_size(0)) {
    if ((words[k] | words[k + 1]) == 0) continue;
    const uint carry = atomic_add(total + k, words[k]) > ~words[k];
    atomic_add(total + k + 1, words[k + 1] + carry);
  }
}

// Each group takes a run of the rows, which suits the caches of a CPU too. This returns its start and its
// end.
static inline uint2 rows_of_group(uint rows) {
  const uint run = (rows + get_num_groups(0) - 1) / get_num_groups(0);
  const uint begin = get_group_id(0) * run;
  return (uint2)(begin, min(begin + run, rows));
}
