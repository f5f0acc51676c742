#include "constants.h"
#include "particle_hash.h"
#include "real.h"
// Each of these depends on those above it.
#include "extended.h"
#include "external.h"

// Writes the external acceleration and potential of each particle at that time. One work item handles one
// row.
kernel void measure_external(constant ExternalTable* external, global const float2* grids,
                             global const real4* restrict positions, global const real4* restrict residues,
                             global const real4* restrict velocities, uint count, real time,
                             global real4* restrict forces) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const PhasePoint phase = {positions[i].xyz, velocities[i].xyz, RESIDUE_IN(residues, i).xyz, (real3)0};
  forces[i] = external_force(external, grids, phase, time);
  COUNT_LAUNCH_IF(i == 0);
}
