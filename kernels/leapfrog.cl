// Kick-drift-kick, one item a particle. The state is untouched until commit, so a step can be drawn around or
// abandoned while its forces are computed.
#include "real.h"

static inline real3 kick(real3 velocity, real4 force, real time_step) {
  return MULADD(force.xyz, (real3)(time_step / 2), velocity);
}

// Writes where the particles will be, and the size of their last acceleration.
kernel void predict(global const real4* restrict positions, global const real4* restrict velocities,
                    global const real4* restrict forces, uint count, real time_step,
                    global real4* restrict next_positions, global float* restrict strengths) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const real4 position = positions[i];
  const real3 halfway = kick(velocities[i].xyz, forces[i], time_step);
  next_positions[i] = (real4)(MULADD(halfway, (real3)time_step, position.xyz), position.w);
  strengths[i] = (float)length(forces[i].xyz);
}

kernel void commit(global const real4* restrict next_positions, global const real4* restrict next_forces,
                   global const float* restrict next_smoothing, uint count, real time_step,
                   global real4* restrict positions, global real4* restrict velocities,
                   global real4* restrict forces, global float* restrict smoothing) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const real4 velocity = velocities[i];
  const real4 next = next_forces[i];
  velocities[i] = (real4)(kick(kick(velocity.xyz, forces[i], time_step), next, time_step), velocity.w);
  positions[i] = next_positions[i];
  forces[i] = next;
  // One estimate is noisy, and would flicker.
  smoothing[i] += 0.15F * (next_smoothing[i] - smoothing[i]);
}
