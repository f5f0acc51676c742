// Which of a worker's nodes the other workers' walks could open. It may name too many, and never too few.
#include "constants.h"
#include "real.h"

#define INLINE static inline
#include "node.h"
#include "zone.h"
// Depends on all of the above.
#include "judge.h"

// Another device may round otherwise, so distances are taken to be this much shorter.
#define SLACK 0.995F

enum Demand { NEVER, LATE, EARLY };

typedef struct {
  float4 sphere;
  float4 bulk;
  uint4 span;
  float softening_squared;
  float tolerance;
  float2 safe_angles;
} Source;

INLINE float square_to(const Source* source, float3 low, float3 high) {
  const float3 d = fmax(fmax(low - source->sphere.xyz, source->sphere.xyz - high), (float3)0);
  return SLACK * SLACK * softened_square(d, source->softening_squared);
}

INLINE bool far_from(const Source* source, float radius, float least_acceleration, float squared) {
  return is_far(radius, source->tolerance * least_acceleration, source->sphere, source->bulk,
                inverse_root(squared), source->safe_angles);
}

// For cells that are not leaves, with centres and radii between `low` and `high`.
INLINE bool cells_may_open(const Source* source, float4 low, float4 high, float least_acceleration) {
  const float largest = source->sphere.w / (SLACK * OPENING_RATIO);
  return !is_leaf(source->span) && low.w <= largest &&
         !far_from(source, fmin(high.w, largest), least_acceleration, square_to(source, low.xyz, high.xyz));
}

// To open a leaf is to read its particles.
INLINE bool leaves_may_open(const Source* source, global const Zone* zone) {
  const float4 high = as_float4(reordered(zone->leaves.high));
  const float squared = square_to(source, as_float4(reordered(zone->leaves.low)).xyz, high.xyz);
  // To any larger leaf the source is a clump.
  const float small = source->sphere.w / (SLACK * CLUMP_RATIO);
  const bool clump = high.w > small && source->span.y > CLUMP_SIZE &&
                     converges_at_particles(source->tolerance * zone->least_acceleration, source->sphere,
                                            source->bulk, squared);
  return !far_from(source, clump ? small : high.w, zone->least_acceleration, squared);
}

// The most urgent demand from one zone of the cut and all below it, if it is more so than `demand`.
INLINE enum Demand demand_of_zones(const Source* source, global const Zone* zones, uint root,
                                   enum Demand demand) {
  const enum Demand most = is_leaf(source->span) ? LATE : EARLY;
  uint pending[TIERS + 1];
  uint count = 1;
  pending[0] = root;
  while (count > 0 && demand != most) {
    global const Zone* zone = zones + pending[--count];
    if (zone->next != NO_NODE) pending[count++] = zone->next;
    if (zone->tier > 0 && cells_may_open(source, zone->sphere, zone->sphere, zone->least_acceleration)) {
      demand = zone->tier >= EARLY_TIER ? EARLY : LATE;
    }
    if (!cells_may_open(source, as_float4(reordered(zone->cells.low)), as_float4(reordered(zone->cells.high)),
                        zone->least_acceleration) &&
        (demand != NEVER || !leaves_may_open(source, zone)))
      continue;
    if (zone->first_below != NO_NODE) {
      pending[count++] = zone->first_below;
    } else if (demand == NEVER) {
      demand = LATE;
    }
  }
  return demand;
}

// targets[4 w] on holds, for worker w: the quad of the inbox where its zones begin; and where in `targets`
// its cells above the cut begin, where its cut's zones begin, and where those end.
INLINE enum Demand demand_of(const Source* source, uint worker, global const uint* targets,
                             global const Node* nodes, global const float4* inbox) {
  const uint4 list = vload4(worker, targets);
  enum Demand demand = NEVER;
  for (uint i = list.y; i < list.z && !is_leaf(source->span); ++i) {
    const Target cell = target_of(nodes + targets[i], 1);
    if (overlap(cell, source->span) ? source->sphere.w >= SLACK * OPENING_RATIO * cell.sphere.w
                                    : cells_may_open(source, cell.sphere, cell.sphere, cell.allowance)) {
      if (nodes[targets[i]].tier >= EARLY_TIER) return EARLY;
      demand = LATE;
    }
  }
  for (uint i = list.z; i < list.w; ++i) {
    demand = demand_of_zones(source, (global const Zone*)(inbox + list.x), targets[i], demand);
  }
  return demand;
}

// demands[batch][node] has a bit for each of 32 workers: in x if it could open the node, and in y if it could
// do so early. This sets them for the tiers from tiers.x to tiers.y, once those above are done.
//
// Dimension 0 runs over nodes. Dimension 1 runs over batches, with `lanes` items to each.
kernel void find_demands(global const Node* restrict nodes, uint own_nodes, uint2 tiers, uint workers,
                         uint lanes, global const uint* restrict targets, global const float4* restrict inbox,
                         float softening_squared, float tolerance, float2 safe_angles, global uint* demands) {
  const uint node = get_global_id(0);
  if (node >= own_nodes || nodes[node].tier < tiers.x || nodes[node].tier > tiers.y) return;
  const uint batch = get_global_id(1) / lanes;
  demands += 2 * (size_t)batch * own_nodes;
  uint candidates = ~0U;
  uint up = nodes[node].parent;
  for (; up < own_nodes && candidates != 0; up = nodes[up].parent) {
    if (nodes[up].tier > tiers.y) candidates &= demands[2 * up];
  }
  // Nodes above the cut lead to no parent: every worker has its own version of them.
  if (up == NO_NODE || candidates == 0 || nodes[node].bulk.x == 0) return;

  const Source source = {nodes[node].sphere, nodes[node].bulk, nodes[node].span,
                         softening_squared,  tolerance,        safe_angles};
  for (uint bit = get_global_id(1) % lanes; bit < 32 && 32 * batch + bit < workers; bit += lanes) {
    if ((candidates >> bit & 1) == 0) continue;
    const enum Demand demand = demand_of(&source, 32 * batch + bit, targets, nodes, inbox);
    if (demand != NEVER) atomic_or(demands + 2 * node, 1U << bit);
    if (demand == EARLY) atomic_or(demands + 2 * node + 1, 1U << bit);
  }
}
