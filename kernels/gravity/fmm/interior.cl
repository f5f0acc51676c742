// After a walk of all the cells without the late shipment, this sorts those below EARLY_TIER into two kinds.
// Inland are the cells that missed nothing, and the leaves whose lists hold only the worker's own nodes. The
// rest are the coast, and wait for the shipment. See walk.h for the lists.
#include "constants.h"
#include "node.h"

enum { HAS_FOREIGN = 1, HAS_ABSENT = 2 };

// A cell that opens a node whose children have not come leaves the node `absent` in its list. One item a
// slot.
kernel void inspect_lists(global const uint2* restrict heads, global const uint* restrict entries,
                          global const uint* restrict links, uint slots, uint own_nodes, uint absent,
                          global uint* restrict findings) {
  const uint slot = get_global_id(0);
  if (slot >= slots) return;
  uint found = 0;
  for (uint2 head = heads[slot]; head.x != NO_NODE; head = (uint2)(links[head.x], LIST_CHUNK)) {
    global const uint4* chunk = (global const uint4*)(entries + (size_t)head.x * LIST_CHUNK);
    for (uint q = 0; 4 * q < head.y; ++q) {
      const uint4 four = select((uint4)0, chunk[q], 4 * q + (uint4)(0, 1, 2, 3) < head.y);
      found |= (any(four >= own_nodes) ? HAS_FOREIGN : 0) | (any(four == absent) ? HAS_ABSENT : 0);
    }
  }
  findings[slot] = found;
}

// One item a cell below EARLY_TIER.
kernel void mark_inland_cells(global const Node* restrict nodes, global const uint* restrict cells,
                              uint count, global const uint* restrict findings, global uint* restrict marks) {
  if (get_global_id(0) >= count) return;
  global const Node* cell = nodes + cells[get_global_id(0)];
  if (cell->tier > 0) {
    marks[get_global_id(0)] = (findings[cell->slot] & HAS_ABSENT) == 0;
  } else {
    marks[get_global_id(0)] = cell->cell_above != NO_NODE && findings[nodes[cell->cell_above].slot] == 0;
  }
}

// Puts the marked cells first, and keeps the order of both kinds. One item a cell below EARLY_TIER.
kernel void order_cells(global const uint* restrict cells, uint count,
                        global const uint* restrict marks_so_far, global uint* restrict ordered) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint before = i == 0 ? 0 : marks_so_far[i - 1];
  ordered[marks_so_far[i] > before ? before : marks_so_far[count - 1] + i - before] = cells[i];
}
