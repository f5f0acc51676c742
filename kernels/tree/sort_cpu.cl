// Makes the first sorted runs of sort.cl's merge sort on a CPU, in the same order.
//
// It is a radix exchange sort: the keys are partitioned at the coarsest plane that lies among them, and then
// so is each side. That takes one integer comparison for each key and level, and no branch.
#include "morton.h"

#define FEW_KEYS 4

// Moves the keys whose value is below the bound to the front, and sets `middle` to the first of the others.
#define DIVIDE(value, bound)              \
  for (uint i = begin; i < end; ++i) {    \
    const Key key = keys[i];              \
    const uint below = (value) < (bound); \
    keys[i] = keys[middle];               \
    keys[middle] = key;                   \
    middle += below;                      \
  }

// Partitions keys[begin, end), and returns where the second side starts. Neither side is empty. Coincident
// keys are partitioned by input index.
static inline uint divide_keys(global Key* keys, uint begin, uint end, global const uint2* labels) {
  Key low = keys[begin];
  Key high = low;
  for (uint i = begin + 1; i < end; ++i) {
    low = min(low, keys[i]);
    high = max(high, keys[i]);
  }
  const uint4 rank = plane_ranks(low, high);
  const uint coarsest = max(rank.x, max(rank.y, rank.z));
  uint middle = begin;
  if (coarsest == 0) {
    uint2 range = (uint2)(UINT_MAX, 0);
    for (uint i = begin; i < end; ++i)
      range = (uint2)(min(range.x, labels[keys[i].s3].x), max(range.y, labels[keys[i].s3].x));
    if (range.x == range.y) return begin + (end - begin) / 2;
    DIVIDE(labels[key.s3].x, range.y - (range.y - range.x) / 2)
    return middle;
  }
  uint word = 3 - coarsest % 4;
  if (((const uint*)&low)[word] == ((const uint*)&high)[word]) word += 4;
  const uint most = ((const uint*)&high)[word];
  const uint differing = 31 - clz(((const uint*)&low)[word] ^ most);
  const uint bit = differing == 31 || word > 3 ? differing : min(differing, 23U);
  DIVIDE(((global const uint*)(keys + i))[word], most >> bit << bit)
  return middle;
}

static inline void sort_few(global Key* keys, uint begin, uint end, global const uint2* labels) {
  for (uint i = begin + 1; i < end; ++i) {
    const Key key = keys[i];
    uint place = i;
    for (; place > begin && row_precedes(key, keys[place - 1], labels); --place)
      keys[place] = keys[place - 1];
    keys[place] = key;
  }
}

// Makes the key of each of `count` rows, and sorts each `run` of them in place. One work-item takes each run.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void sort_runs(global const uint4* restrict positions,
                                                                     global const uint4* restrict residues,
                                                                     global const uint2* restrict labels,
                                                                     uint count, uint run, global Key* keys) {
  uint2 part = (uint2)((uint)get_global_id(0) * run);
  part.y += min(run, count - part.x);
  for (uint row = part.x; row < part.y; ++row) keys[row] = key_of(positions, residues, row, row);
  // The smaller side goes first, so the stack cannot overflow.
  uint2 stack[32];
  for (uint top = 0;;) {
    while (part.y - part.x > FEW_KEYS) {
      const uint middle = divide_keys(keys, part.x, part.y, labels);
      const bool first = middle - part.x < part.y - middle;
      stack[top++] = first ? (uint2)(middle, part.y) : (uint2)(part.x, middle);
      part = first ? (uint2)(part.x, middle) : (uint2)(middle, part.y);
    }
    sort_few(keys, part.x, part.y, labels);
    if (top == 0) return;
    part = stack[--top];
  }
}
