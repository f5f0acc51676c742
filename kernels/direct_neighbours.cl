#include "real.h"
// Each of these depends on those above it.
#include "per_lane.h"

#include "neighbours.h"

// Finds the nearest of all the sources to each of `count` rows from `first`, whose places among the sources
// are `targets`. The result is that of neighbours.h.
kernel void find_neighbours(global const float4* restrict sources, uint source_count,
                            global const uint* restrict targets, uint first, uint count,
                            global float4* restrict out) {
  const uint base = (uint)get_global_id(0) * LANES;
  if (base >= count) return;
  uint rows[LANES];
  for (uint t = 0; t < LANES; ++t) rows[t] = targets[first + min(base + t, count - 1)];
  lane at[4];
  gather(sources, rows, at);
  Neighbours found = no_neighbours();
  for (uint j = 0; j < source_count; ++j) {
    const float4 source = sources[j];
    const lane d[3] = {source.x - at[0], source.y - at[1], source.z - at[2]};
    const lane squared = MULADD(d[2], d[2], MULADD(d[1], d[1], d[0] * d[0]));
    add_neighbour(&found, LOAD(rows) != j ? squared : (lane)INFINITY, source.w);
  }
  const lane result[4] = {found.squares[0], found.squares[3], found.mass, (lane)0};
  scatter(result, count - base, out + first + base);
}
