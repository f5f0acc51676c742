// Divides the cells below EARLY_LEVEL into the interior and the boundary, so that the interior can be walked
// while the late part of the locally essential tree is on its way.
//
// It runs after all cells above the leaves have been walked without that part. The interior is the cells that
// missed no node, and the leaves whose inherited lists hold only the worker's own nodes. The rest are the
// boundary, and must wait. walk.h describes the lists.
#include "constants.h"
#include "images.h"
#include "node.h"

enum { HAS_REMOTE = 1, HAS_ABSENT = 2 };

// Sets each list's flags: whether it holds a node that is not the worker's own, and whether it holds the node
// `absent`. A cell leaves that one in its list when it opens a node whose children have not arrived. One
// work-item takes each slot.
kernel void inspect_lists(global const uint2* restrict heads, global const uint* restrict entries,
                          global const uint* restrict links, uint slots, uint own_nodes, uint absent,
                          global uint* restrict list_flags) {
  const uint slot = get_global_id(0);
  if (slot >= slots) return;
  uint found = 0;
  for (uint2 head = heads[slot]; head.x != NO_NODE; head = (uint2)(links[head.x], LIST_CHUNK)) {
    global const uint4* chunk = (global const uint4*)(entries + (size_t)head.x * LIST_CHUNK);
    for (uint q = 0; 4 * q < head.y; ++q) {
      const uint4 four = select((uint4)0, chunk[q] & ~IMAGE_BITS, 4 * q + (uint4)(0, 1, 2, 3) < head.y);
      found |= (any(four >= own_nodes) ? HAS_REMOTE : 0) | (any(four == absent) ? HAS_ABSENT : 0);
    }
  }
  list_flags[slot] = found;
}

// Sets marks[i] to 1 if cells[i] is in the interior, and else to 0. One work-item takes each cell below
// EARLY_LEVEL.
kernel void mark_interior_cells(global const Node* restrict nodes, global const uint* restrict cells,
                                uint count, global const uint* restrict list_flags,
                                global uint* restrict marks) {
  if (get_global_id(0) >= count) return;
  global const Node* cell = nodes + cells[get_global_id(0)];
  if (cell->level > 0) {
    marks[get_global_id(0)] = (list_flags[cell->slot] & HAS_ABSENT) == 0;
  } else {
    marks[get_global_id(0)] = cell->cell_above != NO_NODE && list_flags[nodes[cell->cell_above].slot] == 0;
  }
}

// A stable partition of the cells, with the interior first, given the prefix sum of the marks. counts[1]
// receives the number of the interior's leaves, and counts[2] that of all its cells. One work-item takes each
// cell below EARLY_LEVEL.
kernel void order_cells(global const uint* restrict cells, uint leaves, uint count,
                        global const uint* restrict marks_so_far, global uint* restrict ordered,
                        global uint* restrict counts) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  if (i == leaves - 1) counts[1] = marks_so_far[i];
  if (i == count - 1) counts[2] = marks_so_far[i];
  const uint before = i == 0 ? 0 : marks_so_far[i - 1];
  ordered[marks_so_far[i] > before ? before : marks_so_far[count - 1] + i - before] = cells[i];
}

// Frees the chunks of the lists that a launch for leaves has made and used. `counts` is laid out as in
// compute/gravity/fmm/tree_walk.hpp. It needs one work-item.
kernel void free_leaves_chunks(global uint* counts) {
  if (get_global_id(0) > 0) return;
  counts[4] = max(counts[4], counts[0]);
  counts[0] = counts[3];
}
