// Steps for the rows of one shard. One work item handles one row. Only commit changes the state, so the state
// can be drawn, or the step abandoned, while the forces are computed.
//
// A compiler may drop all that leads to undefined behaviour in a user's force. So the kernels that can call
// one count their launch again at their end.
#include "motion.h"

#define COLUMNS                                                                                       \
  global real4 *restrict positions, global real4 *restrict velocities, global real4 *restrict forces, \
      global real4 *restrict jerks, global uint2 *restrict labels, global real4 *restrict residues,   \
      global real4 *restrict velocity_residues, global const uint *restrict index_highs, uint count

#ifdef JERKS
#define JERK_IN(column) column[i]
#else
#define JERK_IN(column) (real4)0
#endif
#define ROW                                                                                         \
  {                                                                                                 \
    positions[i], velocities[i], forces[i], JERK_IN(jerks), labels[i], RESIDUE_IN(residues, i).xyz, \
        RESIDUE_IN(velocity_residues, i).xyz, INDEX_HIGH(index_highs[i])                            \
  }

// Writes where the particles will be at a tick. `acceleration_sizes` receives the size of each particle's
// last gravitational acceleration, which sets the error that the tree may make, or infinity for a particle
// that is not due.
kernel void predict(STEP_PARAMETERS, COLUMNS, uint tick, global real4* restrict next_positions,
                    global real4* restrict next_velocities, global real4* restrict next_residues,
                    global real4* restrict next_velocity_residues,
                    global float* restrict acceleration_sizes) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const Body body = ROW;
  const PhasePoint phase = predict_body(STEP_AT(0), body, tick);
  next_positions[i] = (real4)(phase.position, body.position.w);
#ifdef JERKS
  next_velocities[i] = (real4)(phase.velocity, body.velocity.w);
#endif
#ifdef EXTENDED
  next_residues[i] = (real4)(phase.residue, 0);
#ifdef JERKS
  next_velocity_residues[i] = (real4)(phase.velocity_residue, 0);
#endif
#endif
  acceleration_sizes[i] = is_due(body.label, tick) ? fmin((float)length(body.force.xyz), MAXFLOAT) : INFINITY;
  COUNT_LAUNCH_IF(i == 0);
}

// Ends the steps of the particles that are due at a tick, with the forces at their predicted positions.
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
  // A single estimate of a smoothing length is noisy and would flicker, so it is averaged over steps.
  if (tick == WHOLE_STEP) smoothing[i] += 0.15F * (next_smoothing[i] - smoothing[i]);
  COUNT_LAUNCH_IF(i == 0 && tick == WHOLE_STEP);
}

#ifdef BLOCKS
// Sets the levels with which the particles begin a step of the system.
kernel void open_step(STEP_PARAMETERS, COLUMNS) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const Body body = ROW;
  labels[i] = first_levels(STEP_AT(0), body);
  COUNT_LAUNCH_IF(i == 0);
}

// Adds to counts[level] the number of rows at that level. One work item takes a run of LEVEL_COUNT_RUN rows.
kernel void count_levels(global const uint2* restrict labels, uint count, global uint* restrict counts) {
  uint own[DEEPEST_LEVEL + 1] = {0};
  const uint first = get_global_id(0) * LEVEL_COUNT_RUN;
  for (uint i = first; i < min(first + LEVEL_COUNT_RUN, count); ++i) ++own[step_level(labels[i])];
  for (uint level = 0; level <= DEEPEST_LEVEL; ++level) {
    if (own[level] > 0) atomic_add(counts + level, own[level]);
  }
}
#endif
