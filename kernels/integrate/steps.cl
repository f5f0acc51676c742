// The steps of a worker's rows, one item a row. The state is untouched until commit, so a step can be drawn
// around or abandoned while its forces are computed.
//
// A compiler may drop all that leads to undefined behaviour in a user's force. So the kernels that can call
// one count their launch again at their end.
#include "motion.h"

#define COLUMNS                                                                                       \
  global real4 *restrict positions, global real4 *restrict velocities, global real4 *restrict forces, \
      global real4 *restrict jerks, global uint2 *restrict labels, global real4 *restrict residues,   \
      global real4 *restrict velocity_residues, uint count

#ifdef JERKS
#define JERK_IN(column) column[i]
#else
#define JERK_IN(column) (real4)0
#endif
#define ROW                                                                                         \
  {                                                                                                 \
    positions[i], velocities[i], forces[i], JERK_IN(jerks), labels[i], RESIDUE_IN(residues, i).xyz, \
        RESIDUE_IN(velocity_residues, i).xyz                                                        \
  }

// Writes where the particles will be at a tick. A strength is the size of the last gravity, and is infinite
// for a particle that is not due.
kernel void predict(STEP_PARAMETERS, COLUMNS, uint tick, global real4* restrict next_positions,
                    global real4* restrict next_velocities, global real4* restrict next_residues,
                    global real4* restrict next_velocity_residues, global float* restrict strengths) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const Body body = ROW;
  const Flight flight = predict_body(STEP_AT(0), body, tick);
  next_positions[i] = (real4)(flight.position, body.position.w);
#ifdef JERKS
  next_velocities[i] = (real4)(flight.velocity, body.velocity.w);
#endif
#ifdef EXTENDED
  next_residues[i] = (real4)(flight.residue, 0);
#ifdef JERKS
  next_velocity_residues[i] = (real4)(flight.velocity_residue, 0);
#endif
#endif
  strengths[i] = is_due(body.label, tick) ? fmin((float)length(body.force.xyz), MAXFLOAT) : INFINITY;
  COUNT_LAUNCH_IF(i == 0);
}

kernel void commit(STEP_PARAMETERS, COLUMNS, uint tick, global const real4* restrict next_forces,
                   global const real4* restrict next_jerks, global const float* restrict next_smoothing,
                   global float* restrict smoothing) {
  const uint i = get_global_id(0);
  if (i >= count || !is_due(labels[i], tick)) return;
  Body body = ROW;
  const Step step = STEP_AT(0);
  body = finish_body(step, body, predict_body(step, body, tick), next_forces[i], JERK_IN(next_jerks), tick);
  positions[i] = body.position;
  velocities[i] = body.velocity;
  forces[i] = body.force;
#ifdef EXTENDED
  residues[i] = (real4)(body.residue, 0);
  velocity_residues[i] = (real4)(body.velocity_residue, 0);
#endif
#ifdef JERKS
  jerks[i] = body.jerk;
#endif
#ifdef BLOCKS
  labels[i] = body.label;
#endif
  // One estimate is noisy, and would flicker.
  if (tick == WHOLE_STEP) smoothing[i] += 0.15F * (next_smoothing[i] - smoothing[i]);
  COUNT_LAUNCH_IF(i == 0 && tick == WHOLE_STEP);
}

#ifdef BLOCKS
kernel void open_step(STEP_PARAMETERS, COLUMNS) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const Body body = ROW;
  labels[i] = open_levels(STEP_AT(0), body);
  COUNT_LAUNCH_IF(i == 0);
}

// Adds to census[level] the rows at that level. An item takes a run of CENSUS_RUN rows.
kernel void count_levels(global const uint2* restrict labels, uint count, global uint* restrict census) {
  uint own[DEEPEST_LEVEL + 1] = {0};
  const uint first = get_global_id(0) * CENSUS_RUN;
  for (uint i = first; i < min(first + CENSUS_RUN, count); ++i) ++own[step_level(labels[i])];
  for (uint level = 0; level <= DEEPEST_LEVEL; ++level) {
    if (own[level] > 0) atomic_add(census + level, own[level]);
  }
}
#endif
