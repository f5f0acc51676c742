#include "constants.h"
#include "particle_hash.h"
#include "real.h"
// Each of these depends on those above it.
#include "extended.h"
#include "external.h"

// One item a row.
kernel void measure_outside(constant Outside* outside, global const real4* restrict positions,
                            global const real4* restrict residues, global const real4* restrict velocities,
                            uint count, real time, global real4* restrict forces) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const Flight flight = {positions[i].xyz, velocities[i].xyz, RESIDUE_IN(residues, i).xyz, (real3)0};
  forces[i] = outside_force(outside, flight, time);
  COUNT_LAUNCH_IF(i == 0);
}
