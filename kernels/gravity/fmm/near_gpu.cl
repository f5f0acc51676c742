// The second half of a leaf's walk with NEAR_LISTS. See walk_gpu.cl.
#include "group.h"
#include "near_gpu.h"

// Adds the sources in the lists to the forces that walk_leaves left. It has the same groups.
kernel GROUP_OF_WIDTH void sum_near(WALK_PARAMETERS, LEAF_PARAMETERS LIST_PARAMETERS) {
  local Workspace space;
  const uint id = get_local_id(0);
  const uint leaf = cells[first + get_group_id(0)];
  if (is_idle(nodes + leaf, partial)) return;
  const uint stored = nodes[leaf].span.z;
  const Target target = target_of(nodes, moments, leaf, tolerance, softening_squared);
  const uint own_place = load_leaf(&space, &target, stored, particles, softening_squared);
  begin_near(&space, &target);
  float sum[4] = {0, 0, 0, 0};
  Progress p = {near_heads[get_group_id(0)]};
  while (p.head.x != NO_NODE) {
    const uint entry = entries[(size_t)p.head.x * LIST_CHUNK + min(id, p.head.y - 1)];
    const enum Verdict verdict = id >= p.head.y ? SKIP : entry & AT_PARTICLES ? INSIDE : NEAR;
    p.head = (uint2)(links[p.head.x], LIST_CHUNK);
    queue_near(&space, &p, verdict, vote(&space, verdict), entry, nodes[entry & NODE_BITS].span);
    SYNC();
    take_clumps(&space, &p, nodes, moments, bands, particles, own_place, &target, sum);
    while (p.near_end - p.near_begin >= (p.head.x == NO_NODE ? 1 : LEAVES_PER_TILE))
      take_near(&space, &p, particles, &target, softening_squared);
  }
  // An empty list has passed no barrier yet.
  SYNC();
  end_near(&space, &target, sum);
  if (id < target.end - target.begin)
    forces[stored + id] += (float4)(sum[0], sum[1], sum[2], 0 - sum[3]) * gravitational_constant;
}
