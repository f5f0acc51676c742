// With P2P_LISTS, the near field of the GPU form has this kernel of its own. walk_gpu.cl says why.
#define ONLY_P2P
#include "group.h"
#include "p2p_gpu.h"

// Does the P2P and M2P interactions that walk_leaves has listed, and adds them to the forces that it wrote.
// It takes the same arguments, and one work-group takes each leaf.
kernel GROUP_OF_WIDTH void sum_p2p_lists(WALK_PARAMETERS, LEAF_PARAMETERS LIST_PARAMETERS) {
  local Workspace space;
  const uint id = get_local_id(0);
  const uint leaf = cells[first + get_group_id(0)];
  if (is_idle(nodes + leaf, partial)) return;
  const uint stored = nodes[leaf].span.z;
  const Target target = target_of(nodes, moments, leaf, tolerance, softening_squared);
  const uint own_place = load_leaf(&space, &target, stored, particles, softening_squared);
  start_p2p(&space, &target);
  float sum[4] = {0, 0, 0, 0};
  WalkState p = {p2p_heads[get_group_id(0)]};
  while (p.head.x != NO_NODE) {
    const uint entry = entries[(size_t)p.head.x * LIST_CHUNK + min(id, p.head.y - 1)];
    const enum Interaction interaction = id >= p.head.y ? SKIP : entry & M2P_ENTRY ? M2P : P2P;
    p.head = (uint2)(links[p.head.x], LIST_CHUNK);
    queue_p2p_and_m2p(&space, &p, interaction, vote(&space, interaction), entry,
                      nodes[NODE_OF(entry & WITHOUT_FLAGS)].span);
    SYNC();
    flush_m2p(&space, &p, nodes, moments, bands, particles, own_place, &target, sum);
    while (p.p2p_end - p.p2p_begin >= (p.head.x == NO_NODE ? 1 : LEAVES_PER_TILE))
      flush_p2p(&space, &p, particles, &target, softening_squared);
  }
  // An empty list has passed no barrier yet.
  SYNC();
  finish_p2p(&space, &target, sum);
  if (id < target.end - target.begin)
    forces[stored + id] += (float4)(sum[0], sum[1], sum[2], 0 - sum[3]) * gravitational_constant;
}
