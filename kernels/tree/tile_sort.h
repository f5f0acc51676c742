// Sorting and merging keys in a tile of local memory, by a work-group of SORT_GROUP_SIZE. Include constants.h
// and morton.h first.

// Sets `taken` to how many of the first `made` keys of the merge of runs a and b come from a, by bisection.
#define MERGE_PATH(taken, a, a_count, b, b_count, made)                          \
  {                                                                              \
    taken = made > b_count ? made - b_count : 0;                                 \
    for (uint most = min(made, a_count); taken < most;) {                        \
      const uint probe = taken + (most - taken) / 2;                             \
      const bool more = row_precedes((a)[probe], (b)[made - 1 - probe], labels); \
      taken = more ? probe + 1 : taken;                                          \
      most = more ? most : probe;                                                \
    }                                                                            \
  }

// Sets `keys` to the SORT_ITEMS keys from place `made` of the merge of tile[begin, middle) with tile[middle,
// end).
static inline void merge_some(local const Key* tile, uint begin, uint middle, uint end, uint made,
                              global const uint2* labels, Key* keys) {
  const uint a_count = middle - begin;
  const uint b_count = end - middle;
  made = min(made, end - begin);
  uint taken;
  MERGE_PATH(taken, tile + begin, a_count, tile + middle, b_count, made)
  uint a = begin + taken;
  uint b = middle + made - taken;
  // A read beyond a run is clamped to a key that exists, and its value is never used.
  const uint last = max(end, 1U) - 1;
  Key from_a = tile[min(a, last)];
  Key from_b = tile[min(b, last)];
#pragma unroll
  for (int k = 0; k < SORT_ITEMS; ++k) {
    const bool first = b >= end || (a < middle && row_precedes(from_a, from_b, labels));
    keys[k] = first ? from_a : from_b;
    a += first;
    b += !first;
    const Key next = tile[min(first ? a : b, last)];
    from_a = first ? next : from_a;
    from_b = first ? from_b : next;
  }
}

static inline void put_back(local Key* tile, const Key* keys) {
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int k = 0; k < SORT_ITEMS; ++k) tile[get_local_id(0) * SORT_ITEMS + k] = keys[k];
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Sorts the first `size` keys of a tile, all of whose places hold keys. The work-items sort their own by
// odd-even transposition, and then merge them. It begins and ends with a barrier.
static inline __attribute__((always_inline)) void sort_tile(local Key* tile, uint size,
                                                            global const uint2* labels) {
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint own = (uint)get_local_id(0) * SORT_ITEMS;
  Key keys[SORT_ITEMS];
#pragma unroll
  for (int k = 0; k < SORT_ITEMS; ++k) keys[k] = tile[own + k];
#pragma unroll
  for (int round = 0; round < SORT_ITEMS; ++round) {
#pragma unroll
    for (int k = round % 2; k + 1 < SORT_ITEMS; k += 2) {
      const bool swap = own + k + 1 < size && row_precedes(keys[k + 1], keys[k], labels);
      const Key lower = swap ? keys[k + 1] : keys[k];
      keys[k + 1] = swap ? keys[k] : keys[k + 1];
      keys[k] = lower;
    }
  }
  put_back(tile, keys);

  for (uint run = SORT_ITEMS; run < SORT_TILE; run *= 2) {
    const uint begin = own / (2 * run) * (2 * run);
    merge_some(tile, min(begin, size), min(begin + run, size), min(begin + 2 * run, size), own - begin,
               labels, keys);
    put_back(tile, keys);
  }
}
