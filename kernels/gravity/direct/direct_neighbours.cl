// The direct solver's search for each particle's nearest neighbours, by testing every source.
#include "real.h"
// Each of these headers needs those above it.
#include "per_lane.h"

#include "neighbours.h"

// Searches the sources from `first_source` up to `end_source` for the nearest to each of the `count` targets
// from `first`, and writes the quads of neighbours.h to `out`. `targets` holds each one's row among the
// sources. A work-item takes LANES targets.
//
// Launches must take the sources in order. Each continues from `out` and from the `count` quads of `squares`
// that the last one left.
kernel void find_neighbours(global const float4* restrict sources, uint first_source, uint end_source,
                            global const uint* restrict targets, uint first, uint count,
                            global float4* restrict squares, global float4* restrict out) {
  const uint base = (uint)get_global_id(0) * LANES;
  if (base >= count) return;
  uint items[LANES], rows[LANES];
  for (uint t = 0; t < LANES; ++t) {
    items[t] = min(base + t, count - 1);
    rows[t] = targets[first + items[t]];
  }
  lane at[4];
  gather(sources, rows, at);
  Neighbours found = no_neighbours();
  if (first_source > 0) {
    lane earlier[4];
    gather(squares, items, found.squares);
    gather(out + first, items, earlier);
    found.mass = earlier[2];
  }
  for (uint j = first_source; j < end_source; ++j) {
    const float4 source = sources[j];
    const lane d[3] = {source.x - at[0], source.y - at[1], source.z - at[2]};
    const lane squared = MULADD(d[2], d[2], MULADD(d[1], d[1], d[0] * d[0]));
    add_neighbour(&found, LOAD(rows) != j ? squared : (lane)INFINITY, source.w);
  }
  const lane result[4] = {found.squares[0], found.squares[3], found.mass, (lane)0};
  scatter(found.squares, count - base, squares + base);
  scatter(result, count - base, out + first + base);
}
