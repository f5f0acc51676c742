// From sorted keys to the links of the tree. See node.h.
#include "constants.h"
#include "morton.h"
#include "node.h"

#define OUTER_RANK 0xffff

// ranks[i] is that of the split just before particle i. One item for each i up to and including count.
kernel void rank_splits(global const Key* restrict keys, uint origin, uint count,
                        global ushort* restrict ranks) {
  const uint i = get_global_id(0);
  if (i <= count) ranks[i] = i == 0 || i == count ? OUTER_RANK : split_rank(keys, origin, i - 1, i);
}

// A leaf starts at i if the node that splits there, which reaches to the nearest coarser split on each side,
// is too large for a leaf. One item a particle.
kernel void mark_leaves(global const ushort* restrict ranks, uint count, global uint* restrict starts_leaf) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const ushort rank = ranks[i];
  uint begin = i;
  uint end = i + 1;
  while (begin > 0 && end - begin <= LEAF_SIZE && ranks[--begin] < rank) {
  }
  while (end - begin <= LEAF_SIZE && ranks[end] < rank) ++end;
  starts_leaf[i] = i == 0 || end - begin > LEAF_SIZE;
}

// Lists the first particle of each leaf, then count. Also puts the particles in order, as in record.h, and
// says where each row went. One item a particle.
kernel void gather_leaves(global const Key* restrict keys, global const uint* restrict leaves_so_far,
                          uint count, global const float4* restrict positions,
                          global const float4* restrict residues, global const float4* restrict velocities,
                          global uint* restrict starts, global float4* restrict particles,
                          global uint* restrict places) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint leaves = leaves_so_far[i];
  if (i == 0 || leaves != leaves_so_far[i - 1]) starts[leaves - 1] = i;
  if (i == count - 1) starts[leaves] = count;
  const uint row = keys[i].s3;
  global float4* particle = particles + (size_t)i * PARTICLE_QUADS;
  particle[0] = positions[row];
#if PARTICLE_QUADS > 1
  float4 second = 0;
#ifdef EXTENDED
  second = residues[row];
#endif
  second.w = fmax(velocities[row].w * velocities[row].w, SOFTENING_FLOOR);
  particle[1] = second;
#endif
  places[row] = i;
}

// A worker's own leaves, among sorted keys that may go on beyond them.
typedef struct {
  global const Key* keys;
  global const uint* starts;
  uint origin;
  uint leaves;
} Stretch;

static inline bool joined(Stretch own, uint leaf, uint other, uint rank) {
  return split_rank(own.keys, own.origin, own.starts[leaf], own.starts[other]) < rank;
}

// How many leaves beyond `leaf`, in `direction`, lie on its side of every split of `rank` or coarser.
static inline uint reach(Stretch own, uint leaf, int direction, uint rank) {
  const uint room = direction < 0 ? leaf : own.leaves - 1 - leaf;
  uint step = 1;
  while (step <= room && joined(own, leaf, leaf + direction * step, rank)) step *= 2;
  uint found = step / 2;
  for (step /= 4; step > 0; step /= 2) {
    const uint trial = found + step;
    if (trial <= room && joined(own, leaf, leaf + direction * trial, rank)) found = trial;
  }
  return found;
}

// Each node finds its particles and its parent, and enters itself as that parent's left or right child.
// One item a node.
kernel void link_nodes(global const Key* restrict keys, uint origin, global const ushort* restrict ranks,
                       global const uint* restrict starts, uint first_leaf, uint leaves,
                       global Node* restrict nodes) {
  const uint node = get_global_id(0);
  if (node >= 2 * leaves - 1) return;
  const Stretch own = {keys, starts + first_leaf, origin, leaves};
  uint begin = node;
  uint end = node + 1;
  uint rank = 0;
  if (node >= leaves) {
    const uint split = node - leaves + 1;
    rank = ranks[own.starts[split]];
    begin = split - 1 - reach(own, split - 1, -1, rank);
    end = split + 1 + reach(own, split, 1, rank);
  }
  const uint first = own.starts[begin];
  const uint count = own.starts[end] - first;
  const bool root = end - begin == leaves;
  const bool on_left = begin == 0 || (end < leaves && ranks[first + count] < ranks[first]);
  const uint parent = root ? NO_NODE : leaves + (on_left ? end : begin) - 1;
  // Word by word, since the children write the rest of the span.
  global uint* span = (global uint*)&nodes[node].span;
  span[0] = origin + first;
  span[1] = count;
  if (node < leaves) span[2] = first;
  nodes[node].parent = parent;
  nodes[node].tier = rank < ranks[first] && rank < ranks[first + count] ? tier_of(count) : NO_TIER;
  if (!root) ((global uint*)&nodes[parent].span)[on_left ? 2 : 3] = node;
}

static inline bool is_whole(global const Node* nodes, uint node) {
  return node != NO_NODE && nodes[node].tier != NO_TIER;
}

// Puts the larger child first, so that a walk which takes the other first needs a stack of only log2(count).
// Finds the cells, and counts those of each tier above 0. The order of slots reaches no result.
//
// `cut` receives the highest nodes that are cells whatever the other workers hold, and census[0] their
// number. For a worker that is `alone`, that is the root. One item a node.
kernel void find_cells(global Node* nodes, uint leaves, uint alone, global uint* census, global uint* cut) {
  const uint node = get_global_id(0);
  if (node >= 2 * leaves - 1) return;
  const uint tier = nodes[node].tier;
  if (tier > 0) {
    global uint* span = (global uint*)&nodes[node].span;
    const uint left = span[2];
    const uint right = span[3];
    if (((global uint*)&nodes[left].span)[1] < ((global uint*)&nodes[right].span)[1]) {
      span[2] = right;
      span[3] = left;
    }
  }

  uint above = nodes[node].parent;
  bool highest = !is_whole(nodes, above);
  const bool cell = highest ? alone || tier == 0 : tier < nodes[above].tier;
  if (cell && !highest) {
    const uint above_tier = nodes[above].tier;
    uint up = nodes[above].parent;
    for (; up != NO_NODE && nodes[up].tier == above_tier; up = nodes[up].parent) above = up;
    highest = !alone && !is_whole(nodes, up);
  }
  if (cell && highest) cut[atomic_inc(census)] = node;
  nodes[node].cell_above = highest ? NO_NODE : above;
  nodes[node].slot = cell && tier > 0 ? atomic_inc(census + tier) : NO_NODE;
}

// Lists the cells tier by tier, from the leaves. One item a node.
kernel void list_cells(global Node* restrict nodes, uint leaves, global const uint* restrict census,
                       global uint* restrict cells) {
  const uint node = get_global_id(0);
  if (node < leaves) cells[node] = node;
  if (node < leaves || node >= 2 * leaves - 1 || nodes[node].slot == NO_NODE) return;
  uint slot = nodes[node].slot;
  for (uint tier = 1; tier < nodes[node].tier; ++tier) slot += census[tier];
  nodes[node].slot = slot;
  cells[leaves + slot] = node;
}

// After the worker's own nodes come `top_count` that lie above the cut, and then copies of the cut, in which
// the worker's own have their node as `slot`. Lists the cells among the former, and hangs the latter from
// them. One item each.
kernel void join_top(global Node* nodes, uint leaves, uint first, uint top_count, uint count,
                     global uint* restrict cells) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const Node node = nodes[first + i];
  if (node.slot == NO_NODE) return;
  if (i < top_count) {
    cells[leaves + node.slot] = first + i;
    return;
  }
  nodes[node.slot].parent = node.parent;
  nodes[node.slot].cell_above = node.cell_above;
  nodes[node.slot].bulk.w = as_float(i - top_count);
}
