// Builds the links of the tree of node.h from sorted keys.
//
// As in Karras (2012, High-Performance Graphics), it is a binary radix tree, and every node finds its own
// range by a doubling search and a bisection, with no dependence on other nodes. Here the leaves hold up to
// LEAF_SIZE particles, so they are found first, and a node finds its parent, not its children.
//
// The tree depends on the particles alone. A worker's keys are a range of the whole system's order that
// starts at place `origin`, and includes a margin of its neighbours' particles at each end.
#include "constants.h"
#include "morton.h"
#include "node.h"

// The two ends of the keys count as splits that are coarser than any other.
#define OUTER_RANK 0xffff

// Sets ranks[i] to the rank of the split just before particle i. One work-item takes each i up to and
// including `count`.
kernel void rank_splits(global const Key* restrict keys, uint origin, uint count,
                        global ushort* restrict ranks) {
  const uint i = get_global_id(0);
  if (i <= count) ranks[i] = i == 0 || i == count ? OUTER_RANK : split_rank(keys, origin, i - 1, i);
}

// Sets starts_leaf[i] to 1 if a leaf starts at particle i, and else to 0. One starts there if the node that
// splits there, which reaches to the nearest coarser split on each side, is too large for a leaf. One
// work-item takes each particle.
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

// Lists the first particle of each leaf in `starts`, followed by `count`, given the prefix sum of
// mark_leaves' result. It also copies the particles into sorted order, as in point.h, and sets places[row] to
// where each row went. One work-item takes each sorted particle.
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
} OwnLeaves;

static inline bool joined(OwnLeaves own, uint leaf, uint other, uint rank) {
  return split_rank(own.keys, own.origin, own.starts[leaf], own.starts[other]) < rank;
}

// Counts the leaves beyond `leaf`, in `direction`, that come before the next split of `rank` or coarser.
static inline uint leaves_within(OwnLeaves own, uint leaf, int direction, uint rank) {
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

// Each node finds its particles, its level and its parent, and enters itself as that parent's left or right
// child. One work-item takes each of the worker's own nodes.
kernel void link_nodes(global const Key* restrict keys, uint origin, global const ushort* restrict ranks,
                       global const uint* restrict starts, uint first_leaf, uint leaves,
                       global Node* restrict nodes) {
  const uint node = get_global_id(0);
  if (node >= 2 * leaves - 1) return;
  const OwnLeaves own = {keys, starts + first_leaf, origin, leaves};
  uint begin = node;
  uint end = node + 1;
  uint rank = 0;
  if (node >= leaves) {
    const uint split = node - leaves + 1;
    rank = ranks[own.starts[split]];
    begin = split - 1 - leaves_within(own, split - 1, -1, rank);
    end = split + 1 + leaves_within(own, split, 1, rank);
  }
  const uint first = own.starts[begin];
  const uint count = own.starts[end] - first;
  const bool root = end - begin == leaves;
  const bool on_left = begin == 0 || (end < leaves && ranks[first + count] < ranks[first]);
  const uint parent = root ? NO_NODE : leaves + (on_left ? end : begin) - 1;
  // The span is written word by word, since the children's work-items write the rest of it.
  global uint* span = (global uint*)&nodes[node].span;
  span[0] = origin + first;
  span[1] = count;
  if (node < leaves) span[2] = first;
  nodes[node].parent = parent;
  nodes[node].level = rank < ranks[first] && rank < ranks[first + count] ? level_of(count) : NO_LEVEL;
  if (!root) ((global uint*)&nodes[parent].span)[on_left ? 2 : 3] = node;
}

static inline bool is_whole(global const Node* nodes, uint node) {
  return node != NO_NODE && nodes[node].level != NO_LEVEL;
}

// Finds which nodes are cells, links each to the cell above it, and counts those of each level above 0 in
// cell_counts[level]. Slots are numbered within each level, in an order that affects no result. It also puts
// the larger child first, so that a walk which takes the other first needs a stack of only log2(count) nodes.
// One work-item takes each of the worker's own nodes.
//
// `branches` receives the worker's branch nodes, and cell_counts[0] their number. They are its highest nodes
// that are cells whatever the other workers hold. For a worker that is `alone`, that is the root.
kernel void find_cells(global Node* nodes, uint leaves, uint alone, global uint* cell_counts,
                       global uint* branches) {
  const uint node = get_global_id(0);
  if (node >= 2 * leaves - 1) return;
  const uint level = nodes[node].level;
  if (level > 0) {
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
  const bool cell = highest ? alone || level == 0 : level < nodes[above].level;
  if (cell && !highest) {
    const uint above_level = nodes[above].level;
    uint up = nodes[above].parent;
    for (; up != NO_NODE && nodes[up].level == above_level; up = nodes[up].parent) above = up;
    highest = !alone && !is_whole(nodes, up);
  }
  if (cell && highest) branches[atomic_inc(cell_counts)] = node;
  nodes[node].cell_above = highest ? NO_NODE : above;
  nodes[node].slot = cell && level > 0 ? atomic_inc(cell_counts + level) : NO_NODE;
}

// Lists the cells level by level, from the leaves, and makes each slot an index among all cells above the
// leaves. One work-item takes each of the worker's own nodes.
kernel void list_cells(global Node* restrict nodes, uint leaves, global const uint* restrict cell_counts,
                       global uint* restrict cells) {
  const uint node = get_global_id(0);
  if (node < leaves) cells[node] = node;
  if (node < leaves || node >= 2 * leaves - 1 || nodes[node].slot == NO_NODE) return;
  uint slot = nodes[node].slot;
  for (uint level = 1; level < nodes[node].level; ++level) slot += cell_counts[level];
  nodes[node].slot = slot;
  cells[leaves + slot] = node;
}

// Joins the worker's own nodes to the top tree, which is stored from node `first`: `top_count` nodes that lie
// above the branch nodes, and then a copy of every worker's branch nodes. In a copy of one of this worker's,
// `slot` is the number of the original.
//
// It adds the top tree's cells to the list, and links the originals to their parents. One work-item takes
// each of the top tree's `count` nodes.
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
  nodes[node.slot].properties.w = as_float(i - top_count);
}
