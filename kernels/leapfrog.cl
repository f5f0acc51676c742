// Kick-drift-kick, one item a particle. The state is untouched until commit, so a step can be drawn around or
// abandoned while its forces are computed.
//
// A value that is not finite never enters the state, where it could lead the tree astray. It raises the alarm
// instead: the first step that had one, then for each quantity the least input index at that step.
#include "constants.h"
#include "real.h"

static inline real3 kick(real3 velocity, real4 force, real time_step) {
  return MULADD(force.xyz, (real3)(time_step / 2), velocity);
}

static inline void raise_alarm(global uint* alarm, uint step, uint quantity, uint2 label) {
  if (atomic_min(alarm, step) >= step) atomic_min(alarm + 1 + quantity, label.x);
}

// Writes where the particles will be, and the size of their last acceleration.
kernel void predict(global const real4* restrict positions, global const real4* restrict velocities,
                    global const real4* restrict forces, uint count, real time_step,
                    global real4* restrict next_positions, global float* restrict strengths,
                    global const uint2* restrict labels, uint step, global uint* restrict alarm) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const real4 position = positions[i];
  const real3 halfway = kick(velocities[i].xyz, forces[i], time_step);
  real3 next = MULADD(halfway, (real3)time_step, position.xyz);
  if (!(fabs(next.x) + fabs(next.y) + fabs(next.z) < 2 * LARGEST_VALUE)) {
    raise_alarm(alarm, step, ALARM_POSITION, labels[i]);
    next = position.xyz;
  }
  next_positions[i] = (real4)(next, position.w);
  strengths[i] = (float)length(forces[i].xyz);
}

kernel void commit(global const real4* restrict next_positions, global const real4* restrict next_forces,
                   global const float* restrict next_smoothing, uint count, real time_step,
                   global real4* restrict positions, global real4* restrict velocities,
                   global real4* restrict forces, global float* restrict smoothing,
                   global const uint2* restrict labels, uint step, global uint* restrict alarm) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const real4 velocity = velocities[i];
  const real4 next = next_forces[i];
  const real3 kicked = kick(kick(velocity.xyz, forces[i], time_step), next, time_step);
  positions[i] = next_positions[i];
  if (!isfinite(kicked.x + kicked.y + kicked.z + next.w)) {
    const bool sound_force = isfinite(next.x + next.y + next.z + next.w);
    raise_alarm(alarm, step, sound_force ? ALARM_VELOCITY : ALARM_FORCE, labels[i]);
    return;
  }
  velocities[i] = (real4)(kicked, velocity.w);
  forces[i] = next;
  // One estimate is noisy, and would flicker.
  smoothing[i] += 0.15F * (next_smoothing[i] - smoothing[i]);
}
