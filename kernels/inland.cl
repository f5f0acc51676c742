// Sorts the cells below EARLY_TIER into those inland, whose walks meet only the worker's own nodes, and the
// rest. See walk.h for the lists.
#include "constants.h"
#include "node.h"

// One item a slot of an early cell.
kernel void find_inland_lists(global const uint2* restrict heads, global const uint* restrict entries,
                              global const uint* restrict links, uint first_slot, uint count, uint own_nodes,
                              global uint* restrict inland) {
  if (get_global_id(0) >= count) return;
  uint last = 0;
  for (uint2 head = heads[first_slot + get_global_id(0)]; head.x != NO_NODE;
       head = (uint2)(links[head.x], LIST_CHUNK)) {
    for (uint i = 0; i < head.y; ++i) last = max(last, entries[(size_t)head.x * LIST_CHUNK + i]);
  }
  inland[get_global_id(0)] = last < own_nodes;
}

// One item a late cell.
kernel void mark_inland_cells(global const Node* restrict nodes, global const uint* restrict cells,
                              uint count, uint first_slot, global const uint* restrict inland,
                              global uint* restrict marks) {
  if (get_global_id(0) >= count) return;
  uint above = nodes[cells[get_global_id(0)]].cell_above;
  while (above != NO_NODE && nodes[above].tier < EARLY_TIER) above = nodes[above].cell_above;
  marks[get_global_id(0)] = above != NO_NODE && inland[nodes[above].slot - first_slot];
}

// Puts the marked cells first, and keeps the order of both kinds. One item a late cell.
kernel void order_cells(global const uint* restrict cells, uint count,
                        global const uint* restrict marks_so_far, global uint* restrict ordered) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint before = i == 0 ? 0 : marks_so_far[i - 1];
  ordered[marks_so_far[i] > before ? before : marks_so_far[count - 1] + i - before] = cells[i];
}
