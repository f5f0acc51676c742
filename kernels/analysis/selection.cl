#include "real.h"

// Writes each row's position with its mass if it is selected, and with no mass otherwise, and its velocity in
// the selection's frame. Bit k of `members` selects the component first_component + k. With `bound_only`, the
// particle's energy in that frame and in its stored potential must also be negative. One work item handles
// one row.
kernel void select_rows(global const real4* restrict positions, global const real4* restrict velocities,
                        global const real4* restrict forces, global const uint2* restrict labels, uint count,
                        uint first_component, uint members, real4 frame, uint bound_only,
                        global real4* restrict selected_positions,
                        global real4* restrict selected_velocities) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint place = (labels[i].y & 0xff) - first_component;
  const real3 v = velocities[i].xyz - frame.xyz;
  const bool bound = (v.x * v.x + v.y * v.y + v.z * v.z) / 2 + forces[i].w < 0;
  const bool selected = place < 32 && (members >> place & 1) != 0 && (bound || !bound_only);
  selected_positions[i] = (real4)(positions[i].xyz, selected ? positions[i].w : 0);
  selected_velocities[i] = (real4)(v, velocities[i].w);
}
