// Builds the links of the tree of node.h from sorted keys.
//
// As in Karras (2012, High-Performance Graphics), it is a binary radix tree, and every node finds its own
// range by a doubling search and a bisection, with no dependence on other nodes. Here the leaves hold up to
// LEAF_SIZE particles, so they are found first, and a node finds its parent, not its children.
//
// The tree depends on the particles alone. A worker's keys are a range of the whole system's order that
// starts at place `origin`, and includes a margin of its neighbours' particles at each end.
#include "constants.h"
#include "copy_row.h"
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

// For each end of the domain, which are the places `ends`, finds how many leaves start before it, and the
// first place at or after it where one starts. Those go to found[end] and found[2 + end], and the number of
// all leaves to found[4]. `leaves_so_far` is the prefix sum of mark_leaves' result. Dimension 1 runs over the
// two ends, and dimension 0 over the LEAF_SIZE places from each.
kernel void find_domain(global const uint* restrict leaves_so_far, uint count, uint2 ends,
                        global uint* restrict found) {
  const uint end = get_global_id(1);
  const uint first = end == 0 ? ends.x : ends.y;
  const uint i = first + get_global_id(0);
  if (get_global_id(0) >= LEAF_SIZE || i > count) return;
  const uint before = first == 0 ? 0 : leaves_so_far[first - 1];
  if (i == first) found[end] = before;
  if (i == first && end == 0) found[4] = count == 0 ? 0 : leaves_so_far[count - 1];
  if ((i == first || leaves_so_far[i - 1] == before) && (i == count || leaves_so_far[i] != before))
    found[2 + end] = i;
}

// Lists the first particle of each leaf in `starts`, followed by `count`. One work-item takes each sorted
// particle.
kernel void list_leaves(global const uint* restrict leaves_so_far, uint count, global uint* restrict starts) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint leaves = leaves_so_far[i];
  if (i == 0 || leaves != leaves_so_far[i - 1]) starts[leaves - 1] = i;
  if (i == count - 1) starts[leaves] = count;
}

// Copies the particles into sorted order, and sets places[row] to where each row went. One work-item takes
// each sorted particle.
kernel void gather_particles(global const Key* restrict keys, uint count,
                             global const float4* restrict positions, global const float4* restrict residues,
                             global const float4* restrict velocities, global float4* restrict particles,
                             global uint* restrict places) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint row = keys[i].s3;
  copy_row(positions, residues, velocities, row, particles + (size_t)i * PARTICLE_QUADS);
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
// child. `origin` is the low word of the place of key 0, and `origin_number` is its number in spans. One
// work-item takes each of the worker's own nodes.
kernel void link_nodes(global const Key* restrict keys, uint origin, uint origin_number,
                       global const ushort* restrict ranks, global const uint* restrict starts,
                       uint first_leaf, uint leaves, global Node* restrict nodes) {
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
  span[0] = origin_number + first;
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
// that are cells whatever the other workers hold. If it has the `whole` tree, that is the root, whose number
// also goes to cell_counts[TREE_LEVELS]. Only cells that hold one of the places [walked.x, walked.y) get a
// slot.
kernel void find_cells(global Node* nodes, uint leaves, uint whole, uint2 walked, global uint* cell_counts,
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
  const bool cell = highest ? whole || level == 0 : level < nodes[above].level;
  if (cell && !highest) {
    const uint above_level = nodes[above].level;
    uint up = nodes[above].parent;
    for (; up != NO_NODE && nodes[up].level == above_level; up = nodes[up].parent) above = up;
    highest = !whole && !is_whole(nodes, up);
  }
  if (cell && highest) branches[atomic_inc(cell_counts)] = node;
  nodes[node].cell_above = highest ? NO_NODE : above;
  if (whole && highest) cell_counts[TREE_LEVELS] = node;
  global const uint* span = (global const uint*)&nodes[node].span;
  const bool wanted = span[0] < walked.y && span[0] + span[1] > walked.x;
  nodes[node].slot = cell && level > 0 && wanted ? atomic_inc(cell_counts + level) : NO_NODE;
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
// `slot` is the number of the original. In a copy of another worker's, properties.w has the bits of the quad
// of the inbox where its moments are.
//
// It adds the top tree's cells to the list, links the originals to their parents, and fetches those moments.
// COPY_LANES work-items share each of the top tree's `count` nodes.
kernel void join_top(global Node* nodes, uint leaves, uint first, uint top_count, uint count,
                     global uint* restrict cells, global const float4* restrict inbox, uint quads,
                     global float4* restrict moments) {
  const uint i = get_global_id(0) / COPY_LANES;
  const uint lane = get_global_id(0) % COPY_LANES;
  if (i >= count) return;
  const Node node = nodes[first + i];
  if (node.slot == NO_NODE && i >= top_count) {
    const uint source = ((global const uint*)&nodes[first + i].properties)[3];
    for (uint q = lane; q < quads; q += COPY_LANES)
      moments[(size_t)(first + i) * quads + q] = inbox[source + q];
  }
  if (node.slot == NO_NODE || lane > 0) return;
  if (i < top_count) {
    cells[leaves + node.slot] = first + i;
    return;
  }
  nodes[node.slot].parent = node.parent;
  nodes[node.slot].cell_above = node.cell_above;
  nodes[node.slot].properties.w = as_float(i - top_count);
}
