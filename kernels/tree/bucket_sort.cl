// A sample sort of Morton keys, whose splitters are keys from the last step's order. The particles have
// hardly moved since then, so nearly every bucket fits in one tile, and no merges are needed. It gives the
// same order as sort.cl.
#include "constants.h"
#include "morton.h"
// This header needs both of the above.
#include "tile_sort.h"

// Keeps the key that begins each of the buckets, with its input index in place of its row, and clears the
// buckets' sizes and the flag for one that is too large. One work-item takes each bucket.
kernel void pick_splitters(global const Key* restrict sorted, global const uint2* restrict labels,
                           uint buckets, global Key* restrict splitters, global uint* restrict sizes,
                           global uint* restrict too_large) {
  const uint bucket = get_global_id(0);
  if (bucket >= buckets) return;
  Key key = sorted[bucket * BUCKET_SIZE];
  key.s3 = labels[key.s3].x;
  splitters[bucket] = key;
  sizes[bucket] = 0;
  if (bucket == 0) *too_large = 0;
}

// Finds each row's bucket and its place there, in an order that affects no result, and counts the buckets'
// sizes. One work-item takes each row.
kernel void find_buckets(global const uint4* restrict positions, global const uint4* restrict residues,
                         global const uint2* restrict labels, uint count,
                         global const Key* restrict splitters, uint buckets, global uint* restrict sizes,
                         global uint* restrict too_large, global uint2* restrict found) {
  // Neighbouring rows mostly share a bucket, and would queue for its counter. So the work-group first counts
  // in a small table, in which the last bucket to claim an entry keeps it.
  enum { ENTRIES = 64 };
  local uint owners[ENTRIES];
  local uint counts[ENTRIES];
  const uint id = get_local_id(0);
  const bool used = get_global_id(0) < count;
  const uint row = min((uint)get_global_id(0), count - 1);
  const Key key = key_of(positions, residues, row, labels[row].x);
  uint bucket = 0;
  for (uint step = 0x80000000U >> clz(buckets); step > 0; step /= 2) {
    if (bucket + step < buckets && !precedes(key, splitters[bucket + step])) bucket += step;
  }
  const uint entry = bucket % ENTRIES;
  if (id < ENTRIES) counts[id] = 0;
  atomic_xchg(owners + entry, bucket);
  barrier(CLK_LOCAL_MEM_FENCE);
  const bool in_table = owners[entry] == bucket;
  uint place = 0;
  if (used) place = in_table ? atomic_inc(counts + entry) : atomic_inc(sizes + bucket);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < ENTRIES && counts[id] > 0) counts[id] = atomic_add(sizes + owners[id], counts[id]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!used) return;
  if (in_table) place += counts[entry];
  if (place == LARGEST_BUCKET) atomic_inc(too_large);
  found[row] = (uint2)(bucket, place);
}

// Writes each row's key to its bucket. `ends` is the prefix sum of the sizes. One work-item takes each row.
kernel void fill_buckets(global const uint4* restrict positions, global const uint4* restrict residues,
                         uint count, global const uint2* restrict found, global const uint* restrict ends,
                         global Key* restrict keys) {
  const uint row = get_global_id(0);
  if (row < count) keys[ends[found[row].x] - 1 - found[row].y] = key_of(positions, residues, row, row);
}

// Counts the keys of a sorted run that come before `own`.
static inline uint rank_in(global const Key* run, uint size, Key own, global const uint2* labels) {
  uint before = 0;
  for (uint step = 0x80000000U >> clz(size); step > 0; step /= 2) {
    const Key probe = run[min(before + step, size) - 1];
    if (before + step <= size && probe.s3 != own.s3 && row_precedes(probe, own, labels)) before += step;
  }
  return before;
}

// Sorts each bucket of `keys`, which it overwrites, into `sorted`. A bucket of several tiles is merged by the
// ranks of its keys, and one that is too large is left out. One work-group takes each bucket.
kernel __attribute__((reqd_work_group_size(SORT_GROUP_SIZE, 1, 1))) void sort_buckets(
    global Key* keys, global const uint2* restrict labels, global const uint* restrict ends,
    global Key* restrict sorted) {
  local Key tile[SORT_TILE];
  const uint item = get_local_id(0);
  const uint bucket = get_group_id(0);
  const uint begin = bucket > 0 ? ends[bucket - 1] : 0;
  const uint end = ends[bucket] - begin <= LARGEST_BUCKET ? ends[bucket] : begin;
  const bool several = end - begin > SORT_TILE;
  for (uint start = begin; start < end; start += SORT_TILE) {
    const uint size = min(end - start, (uint)SORT_TILE);
    for (uint i = item; i < SORT_TILE; i += SORT_GROUP_SIZE) tile[i] = keys[start + min(i, size - 1)];
    barrier(CLK_GLOBAL_MEM_FENCE);
    sort_tile(tile, size, labels);
    for (uint i = item; i < size; i += SORT_GROUP_SIZE) {
      if (several) {
        keys[start + i] = tile[i];
      } else {
        sorted[start + i] = tile[i];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
  for (uint i = begin + item; several && i < end; i += SORT_GROUP_SIZE) {
    uint place = begin;
    for (uint start = begin; start < end; start += SORT_TILE)
      place += rank_in(keys + start, min(end - start, (uint)SORT_TILE), keys[i], labels);
    sorted[place] = keys[i];
  }
}
