// Rows of the state on their way to other workers. A row travels as ROW_QUADS quads.
#include "constants.h"
#include "morton.h"

#define COLUMNS                                                                                              \
  global uint4 *restrict positions, global uint4 *restrict velocities, global uint4 *restrict forces,        \
      global uint2 *restrict labels, global uint *restrict smoothing, global uint4 *restrict next_positions, \
      global uint *restrict strengths, global uint4 *restrict next_residues,                                 \
      global uint4 *restrict residues, global uint4 *restrict velocity_residues

#ifdef EXTENDED
enum { ROW_QUADS = EXTENDED_ROW_QUADS };
#else
enum { ROW_QUADS = PLAIN_ROW_QUADS };
#endif

#define PACK(row, out)                                             \
  (out)[0] = next_positions[row];                                  \
  (out)[1] = (uint4)(labels[row], smoothing[row], strengths[row]); \
  (out)[2] = positions[row];                                       \
  (out)[3] = velocities[row];                                      \
  (out)[4] = forces[row];                                          \
  if (ROW_QUADS > PLAIN_ROW_QUADS) {                               \
    (out)[5] = next_residues[row];                                 \
    (out)[6] = residues[row];                                      \
    (out)[7] = velocity_residues[row];                             \
  }

// borders[w] is the first key of worker w + 1.
static inline uint owner_of(Key key, global const Key* borders, uint workers, uint self) {
  uint low = self;
  uint high = self;
  if (self > 0 && precedes(key, borders[self - 1])) {
    low = 0;
  } else if (self + 1 < workers && !precedes(key, borders[self])) {
    high = workers - 1;
  }
  while (low < high) {
    const uint middle = (low + high) / 2;
    if (precedes(key, borders[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// Adds each row whose next position is in another worker's domain to that worker's counter. If `packing`, the
// counters give places in the outbox. One item a row.
kernel void find_leavers(COLUMNS, uint count, global const Key* restrict borders, uint workers, uint self,
                         global uint* restrict counters, uint packing, global uint4* restrict outbox) {
  const uint row = get_global_id(0);
  if (row >= count) return;
  const uint owner =
      owner_of(key_of(next_positions, next_residues, row, labels[row].x), borders, workers, self);
  if (owner == self) return;
  global uint4* out = outbox + (size_t)atomic_inc(counters + owner) * ROW_QUADS;
  if (!packing) return;
  PACK(row, out);
}

// Packs the first and the last `each` of the `count` sorted rows from `first`. One item for each.
kernel void pack_ends(COLUMNS, global const Key* restrict keys, uint first, uint count, uint each,
                      global uint4* restrict outbox) {
  const uint i = get_global_id(0);
  if (i >= 2 * each) return;
  const uint row = keys[first + (i < each ? i : count + i - 2 * each)].s3;
  PACK(row, outbox + i * ROW_QUADS);
}

// One item a row that has arrived.
kernel void unpack_rows(COLUMNS, global const uint4* restrict inbox, uint count, uint first_row) {
  if (get_global_id(0) >= count) return;
  global const uint4* in = inbox + get_global_id(0) * ROW_QUADS;
  const uint row = first_row + get_global_id(0);
  next_positions[row] = in[0];
  labels[row] = in[1].xy;
  smoothing[row] = in[1].z;
  strengths[row] = in[1].w;
  positions[row] = in[2];
  velocities[row] = in[3];
  forces[row] = in[4];
#ifdef EXTENDED
  next_residues[row] = in[5];
  residues[row] = in[6];
  velocity_residues[row] = in[7];
#endif
}

// The rows that stay are those of the `count` sorted particles from `first`, and must become rows 0 to count
// - 1. Lists the gaps there as moves[].x, and as many rows to fill them as moves[].y. moves[0] counts them.
// The order of rows reaches no result. One item a row.
kernel void plan_moves(uint rows, global const uint* restrict places, uint first, uint count,
                       global uint* moves) {
  const uint row = get_global_id(0);
  if (row >= rows) return;
  const uint stays = places[row] - first < count;
  if (stays == (row >= count)) moves[2 * (atomic_inc(moves + stays) + 1) + stays] = row;
}

// At least one item a move.
kernel void move_rows(COLUMNS, global const uint2* restrict moves) {
  if (get_global_id(0) >= moves[0].x) return;
  const uint2 move = moves[get_global_id(0) + 1];
  positions[move.x] = positions[move.y];
  velocities[move.x] = velocities[move.y];
  forces[move.x] = forces[move.y];
  labels[move.x] = labels[move.y];
  smoothing[move.x] = smoothing[move.y];
#ifdef EXTENDED
  residues[move.x] = residues[move.y];
  velocity_residues[move.x] = velocity_residues[move.y];
#endif
}
