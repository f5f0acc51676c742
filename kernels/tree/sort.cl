// A merge sort of Morton keys, whose merges are divided by the merge path method of Green, McColl & Bader
// (2012, Proc. 26th ACM Int. Conf. on Supercomputing, 331). It compares keys, since those of morton.h are not
// integers that a radix sort could take.
//
// A work-group makes one tile of SORT_TILE output keys in local memory, and each of its work-items makes
// SORT_ITEMS of them. Keys end in their row, and ties go by input index, so the order is total and does not
// depend on the order of the rows.
#include "constants.h"
#include "morton.h"
// This header needs both of the above.
#include "tile_sort.h"

// Makes the key of each of `count` rows, and sorts each tile from `first_tile` on. One work-group takes each
// tile.
kernel __attribute__((reqd_work_group_size(SORT_GROUP_SIZE, 1, 1))) void sort_tiles(
    global const uint4* restrict positions, global const uint4* restrict residues,
    global const uint2* restrict labels, uint count, uint first_tile, global Key* restrict sorted) {
  local Key tile[SORT_TILE];
  const uint item = get_local_id(0);
  const uint start = (first_tile + (uint)get_group_id(0)) * SORT_TILE;
  const uint size = min(count - start, (uint)SORT_TILE);
  for (uint i = item; i < SORT_TILE; i += SORT_GROUP_SIZE) {
    const uint row = start + min(i, size - 1);
    tile[i] = key_of(positions, residues, row, row);
  }
  sort_tile(tile, size, labels);
  for (uint i = item; i < size; i += SORT_GROUP_SIZE) sorted[start + i] = tile[i];
}

// Returns where the pair of runs that holds `place` begins, divides and ends.
static inline uint3 pair_of_runs(uint place, uint run, uint count) {
  const uint begin = place / run / 2 * 2 * run;
  const uint middle = begin + min(run, count - begin);
  return (uint3)(begin, middle, middle + min(run, count - middle));
}

// For each output tile of a merge pass, finds how many keys of its pair's first run come before it. One
// work-item takes each tile.
kernel void partition_merges(global const Key* restrict keys, global const uint2* restrict labels, uint count,
                             uint run, global uint* restrict divisions) {
  const uint start = (uint)get_global_id(0) * SORT_TILE;
  if (start >= count) return;
  const uint3 pair = pair_of_runs(start, run, count);
  const uint a_count = pair.y - pair.x;
  const uint b_count = pair.z - pair.y;
  const uint made = start - pair.x;
  uint taken;
  MERGE_PATH(taken, keys + pair.x, a_count, keys + pair.y, b_count, made)
  divisions[get_global_id(0)] = taken;
}

// Merges sorted runs of `run` keys in pairs. `run` is a multiple of SORT_TILE. One work-group makes each tile
// of the output, from the `divisions` of partition_merges.
kernel __attribute__((reqd_work_group_size(SORT_GROUP_SIZE, 1, 1))) void merge_runs(
    global const Key* restrict keys, global const uint2* restrict labels, uint count, uint run,
    global const uint* restrict divisions, global Key* restrict merged) {
  local Key tile[SORT_TILE];
  const uint item = get_local_id(0);
  const uint group = get_group_id(0);
  const uint start = group * SORT_TILE;
  const uint size = min(count - start, (uint)SORT_TILE);
  const uint3 pair = pair_of_runs(start, run, count);
  const uint a = pair.x + divisions[group];
  const uint b = pair.y + (start - a);
  const uint a_count = (start + size < pair.z ? pair.x + divisions[group + 1] : pair.y) - a;
#pragma unroll
  for (int k = 0; k < SORT_ITEMS; ++k) {
    const uint i = k * SORT_GROUP_SIZE + item;
    if (i < size) tile[i] = keys[i < a_count ? a + i : b + i - a_count];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  Key own[SORT_ITEMS];
  merge_some(tile, 0, a_count, size, item * SORT_ITEMS, labels, own);
  put_back(tile, own);
  for (uint i = item; i < size; i += SORT_GROUP_SIZE) merged[start + i] = tile[i];
}

// Merges sorted runs of `run` keys, SORT_WAYS at a time. Each key finds its place by bisecting the other
// runs. That is far more work than merge_runs does, but a small system is bound by the number of launches.
// One work-item takes each key.
kernel void merge_by_ranks(global const Key* restrict keys, global const uint2* restrict labels, uint count,
                           uint run, global Key* restrict merged) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const Key own = keys[i];
  const uint begin = i / (SORT_WAYS * run) * (SORT_WAYS * run);
  uint before[SORT_WAYS];
#pragma unroll
  for (int way = 0; way < SORT_WAYS; ++way) before[way] = 0;
  for (uint step = 0x80000000U >> clz(run); step > 0; step /= 2) {
    Key probes[SORT_WAYS];
#pragma unroll
    for (int way = 0; way < SORT_WAYS; ++way)
      probes[way] = keys[min(begin + way * run + before[way] + step, count) - 1];
#pragma unroll
    for (int way = 0; way < SORT_WAYS; ++way) {
      const uint trial = before[way] + step;
      if (trial <= run && begin + way * run + trial <= count && probes[way].s3 != own.s3 &&
          row_precedes(probes[way], own, labels))
        before[way] = trial;
    }
  }
  uint place = begin;
#pragma unroll
  for (int way = 0; way < SORT_WAYS; ++way) place += before[way];
  merged[place] = own;
}
