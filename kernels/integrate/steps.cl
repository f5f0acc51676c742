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

#define PREDICTIONS                                                              \
  global real4 *restrict next_positions, global real4 *restrict next_velocities, \
      global real4 *restrict next_residues, global real4 *restrict next_velocity_residues
#define COLUMN_NAMES \
  positions, velocities, forces, jerks, labels, residues, velocity_residues, index_highs, count
#define PREDICTION_NAMES next_positions, next_velocities, next_residues, next_velocity_residues

// Writes where row i will be at a tick, and returns it as it is now.
static inline Body predict_row(Step step, COLUMNS, uint i, uint tick, PREDICTIONS) {
  const Body body = ROW;
  const PhasePoint phase = predict_body(step, body, tick);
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
  return body;
}

// Ends the step of row i, with the force at its predicted position.
static inline void commit_row(Step step, COLUMNS, uint i, uint tick, real4 force, real4 jerk) {
  Body body = ROW;
  body = finish_body(step, body, predict_body(step, body, tick), force, jerk, tick);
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
}

// Writes where the particles will be at a tick. `acceleration_sizes` receives the size of each particle's
// last gravitational acceleration, which sets the error that the tree may make, or infinity for a particle
// that is not due.
kernel void predict(STEP_PARAMETERS, COLUMNS, uint tick, PREDICTIONS,
                    global float* restrict acceleration_sizes) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const Body body = predict_row(STEP_AT(0), COLUMN_NAMES, i, tick, PREDICTION_NAMES);
  acceleration_sizes[i] = is_due(body.label, tick) ? fmin((float)length(body.force.xyz), MAXFLOAT) : INFINITY;
  COUNT_LAUNCH_IF(i == 0);
}

// Ends the steps of the particles that are due at a tick.
kernel void commit(STEP_PARAMETERS, COLUMNS, uint tick, global const real4* restrict next_forces,
                   global const real4* restrict next_jerks, global const float* restrict next_smoothing,
                   global float* restrict smoothing) {
  const uint i = get_global_id(0);
  if (i >= count || !is_due(labels[i], tick)) return;
  commit_row(STEP_AT(0), COLUMN_NAMES, i, tick, next_forces[i], JERK_IN(next_jerks));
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

// Adds the number of rows at each level to a schedule that is all 0, and sets its tick. A work-item takes
// LEVEL_COUNT_RUN rows.
kernel void count_levels(global const uint2* restrict labels, uint count, uint tick,
                         global uint* restrict schedule) {
  local uint counts[DEEPEST_LEVEL + 1];
  const uint id = get_local_id(0);
  if (id <= DEEPEST_LEVEL) counts[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  // Four bits count each level in a word of its own eight, so that few atomic additions are needed.
  const uint first = (uint)get_group_id(0) * get_local_size(0) * LEVEL_COUNT_RUN + id;
  uint words[4] = {0, 0, 0, 0};
#pragma unroll
  for (uint k = 0; k < LEVEL_COUNT_RUN; ++k) {
    const uint i = first + k * get_local_size(0);
    const uint level = i < count ? step_level(labels[i]) : 0;
#pragma unroll
    for (uint word = 0; word < 4; ++word)
      words[word] += (uint)(i < count && level / 8 == word) << level % 8 * 4;
  }
#pragma unroll
  for (uint level = 0; level <= DEEPEST_LEVEL; ++level) {
    const uint own = words[level / 8] >> level % 8 * 4 & 15;
    if (own > 0) atomic_add(counts + level, own);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id <= DEEPEST_LEVEL && counts[id] > 0) atomic_add(schedule + SCHEDULE_LEVELS + id, counts[id]);
  if (get_global_id(0) == 0) schedule[SCHEDULE_TICK] = tick;
}

// Returns the tick of the schedule's next substep, and how many particles are due in it. The last substep of
// a step, and any with more than `most` particles, are left to the host: the tick then stays, and none are
// due.
static inline uint2 next_substep(global const uint* schedule, uint most) {
  global const uint* counts = schedule + SCHEDULE_LEVELS;
  uint deepest = 0;
#pragma unroll
  for (uint level = 0; level <= DEEPEST_LEVEL; ++level) deepest = counts[level] > 0 ? level : deepest;
  const uint tick = schedule[SCHEDULE_TICK] + (WHOLE_STEP >> deepest);
  uint due = 0;
#pragma unroll
  for (uint level = 0; level <= DEEPEST_LEVEL; ++level)
    due += (tick & ((WHOLE_STEP >> level) - 1)) == 0 ? counts[level] : 0;
  return tick < WHOLE_STEP && due <= most ? (uint2)(tick, due) : (uint2)(schedule[SCHEDULE_TICK], 0);
}

// Predicts the particles to that substep, and lists those that are due, in an order that affects no result.
kernel void predict_listed(STEP_PARAMETERS, COLUMNS, global uint* schedule, uint most,
                           global uint* restrict list, PREDICTIONS) {
  local uint2 substep;
  const uint i = get_global_id(0);
  if (get_local_id(0) == 0) substep = next_substep(schedule, most);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint2 own = substep;
  if (i == 0) {
    schedule[SCHEDULE_NEXT_TICK] = own.x;
    schedule[SCHEDULE_DUE] = own.y;
  }
  if (i < count && own.y > 0 &&
      is_due(predict_row(STEP_AT(0), COLUMN_NAMES, i, own.x, PREDICTION_NAMES).label, own.x))
    list[atomic_inc(schedule + SCHEDULE_LISTED)] = i;
  COUNT_LAUNCH_IF(i == 0);
}

// Ends the steps of the listed particles, and brings the schedule up to date. One work-item takes each entry.
kernel void commit_listed(STEP_PARAMETERS, COLUMNS, global uint* schedule, global const uint* restrict list,
                          global const real4* restrict next_forces, global const real4* restrict next_jerks) {
  const uint tick = schedule[SCHEDULE_NEXT_TICK];
  if (get_global_id(0) == 0) {
    schedule[SCHEDULE_TICK] = tick;
    schedule[SCHEDULE_LISTED] = 0;
    schedule[SCHEDULE_TAKEN] += schedule[SCHEDULE_DUE];
  }
  if (get_global_id(0) >= schedule[SCHEDULE_DUE]) return;
  const uint i = list[get_global_id(0)];
  const uint level = step_level(labels[i]);
  commit_row(STEP_AT(0), COLUMN_NAMES, i, tick, next_forces[i], JERK_IN(next_jerks));
  if (step_level(labels[i]) == level) return;
  atomic_dec(schedule + SCHEDULE_LEVELS + level);
  atomic_inc(schedule + SCHEDULE_LEVELS + step_level(labels[i]));
}
#endif
