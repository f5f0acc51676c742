#include "real.h"
// Each of these depends on those above it.
#include "per_lane.h"

#include "neighbours.h"

// Looks among the sources from `first_source` to `end_source` for the nearest to each of `count` rows from
// `first`, whose places among the sources are `targets`. The result is that of neighbours.h. Launches take
// the sources in order, and each goes on from the result and the `count` quads of `squares` that the last one
// left.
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
