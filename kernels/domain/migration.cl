// Moves particles between the shards of workers.
//
// compute/domain/row_layout.cpp writes these macros from the table of columns:
//
//   COLUMNS         declares the buffers of a shard as parameters.
//   ROW_WORDS       is the size of a packed row, in words.
//   EACH_SENT(F)    calls F(type, buffer, word) for each value of a packed row, with its first word.
//   EACH_MOVED(F)   calls F(buffer) for each column that moves when a row is given another number.
#include "constants.h"
#include "morton.h"

#define PACK_VALUE(type, buffer, word) *(global type*)(packed + word) = buffer[row];
#define UNPACK_VALUE(type, buffer, word) buffer[row] = *(global const type*)(packed + word);
#define MOVE_VALUE(buffer) buffer[move.x] = buffer[move.y];

// Returns the worker whose domain holds a key. borders[w] is the first key of worker w + 1.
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

// Packs the rows whose next positions are in other workers' domains. counters[2 w] starts as the first place
// in `outgoing` for worker w, and counts its rows. Those that would reach place counters[2 w + 1] are only
// counted. One work item handles one row.
kernel void pack_leavers(COLUMNS, uint count, global const Key* restrict borders, uint workers, uint self,
                         global uint* restrict counters, global uint* restrict outgoing) {
  const uint row = get_global_id(0);
  if (row >= count) return;
  const uint owner = owner_of(key_of(next_position, next_residue, row, label[row].x), borders, workers, self);
  if (owner == self) return;
  const uint place = atomic_inc(counters + 2 * owner);
  if (place >= counters[2 * owner + 1]) return;
  global uint* packed = outgoing + (size_t)place * ROW_WORDS;
  EACH_SENT(PACK_VALUE)
}

// Packs the first `each` and the last `each` of the `count` sorted rows from `first`. One work item packs one
// row.
kernel void pack_ends(COLUMNS, global const Key* restrict keys, uint first, uint count, uint each,
                      global uint* restrict outgoing) {
  const uint i = get_global_id(0);
  if (i >= 2 * each) return;
  const uint row = keys[first + (i < each ? i : count + i - 2 * each)].s3;
  global uint* packed = outgoing + i * ROW_WORDS;
  EACH_SENT(PACK_VALUE)
}

// Unpacks the rows that have arrived into the shard, from `first_row` on. One work item handles one row.
kernel void unpack_rows(COLUMNS, global const uint* restrict incoming, uint count, uint first_row) {
  if (get_global_id(0) >= count) return;
  global const uint* packed = incoming + get_global_id(0) * ROW_WORDS;
  const uint row = first_row + get_global_id(0);
  EACH_SENT(UNPACK_VALUE)
}

// The rows that stay are those of the `count` sorted particles from `first`, and they must become the first
// `count` rows. This lists the gaps among those as moves[].x, and as many rows to fill them as moves[].y.
// moves[0] counts them. The order of rows affects no result. One work item handles one row.
kernel void plan_moves(uint rows, global const uint* restrict places, uint first, uint count,
                       global uint* moves) {
  // Places are first counted within the work-group, since all rows share two global counters.
  local uint counts[2];
  const uint id = get_local_id(0);
  const uint row = get_global_id(0);
  const uint stays = row < rows && places[row] - first < count;
  const bool listed = row < rows && stays == (row >= count);
  if (id < 2) counts[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint place = listed ? atomic_inc(counts + stays) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < 2 && counts[id] > 0) counts[id] = atomic_add(moves + id, counts[id]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (listed) moves[2 * (counts[stays] + place + 1) + stays] = row;
}

// Carries out those moves, for the rows' places too. It needs at least one work item for each.
kernel void move_rows(COLUMNS, global const uint2* restrict moves, global uint* restrict places) {
  if (get_global_id(0) >= moves[0].x) return;
  const uint2 move = moves[get_global_id(0) + 1];
  EACH_MOVED(MOVE_VALUE)
  places[move.x] = places[move.y];
}
