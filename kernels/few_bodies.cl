// Many steps in one launch, for up to FEW_BODIES bodies and any number of tracers that they pull.
#include "motion.h"

typedef real lane;
#define LANE_INVERSE_ROOT inverse_root
// Depends on all of the above.
#include "pair.h"

#define BODY_QUADS 6

static inline Body load_body(global const real4* bodies, uint k) {
  global const real4* own = bodies + BODY_QUADS * k;
  const Body body = {own[0], own[1], own[2], own[3], *(global const uint2*)(own + 4), own[5].xyz};
  return body;
}

// Sets the force and the jerk on the kth of some bodies.
static inline void pull_body(const real4* positions, const real4* velocities, const real3* residues,
                             uint count, uint k, real gravitational_constant, real4* force, real4* jerk) {
  real sums[7] = {0};
  for (uint j = 0; j < count; ++j) {
    if (j == k || positions[j].w == 0 || gravitational_constant == 0) continue;
    real3 offset = positions[j].xyz - positions[k].xyz;
#ifdef JERKS
    // A close pair is then as exact anywhere as it would be at the origin.
    offset += residues[j] - residues[k];
#endif
    const real4 drift = velocities[j] - velocities[k];
    const real d[3] = {offset.x, offset.y, offset.z};
    const real v[3] = {drift.x, drift.y, drift.z};
    add_pair(d, v, positions[j].w, fmax(velocities[j].w, velocities[k].w), 1, sums, sums + 4);
  }
  *force = (real4)(sums[0], sums[1], sums[2], 0 - sums[3]) * gravitational_constant;
  *jerk = (real4)(sums[4], sums[5], sums[6], 0) * gravitational_constant;
}

// One item takes the bodies on by up to `budget` substeps. `progress` holds the whole steps done and the
// tick, and then the substeps and the particles' steps of this launch. With `tracking`, track[step][body]
// receives each step's last positions.
kernel void move_bodies(STEP_PARAMETERS, global real4* restrict stored, uint count,
                        real gravitational_constant, uint steps, uint budget, global uint* restrict progress,
                        uint tracking, global real4* restrict track) {
  Body bodies[FEW_BODIES];
  Flight flights[FEW_BODIES];
  real4 positions[FEW_BODIES];
  real4 velocities[FEW_BODIES];
  real3 residues[FEW_BODIES];
  for (uint k = 0; k < count; ++k) bodies[k] = load_body(stored, k);
  uint4 done = (uint4)(progress[0], progress[1], 0, 0);

  for (; done.x < steps && done.z < budget; ++done.z) {
    const Step step = STEP_AT(done.x);
#ifdef BLOCKS
    const bool stale = true;
#else
    // A step ends with the very forces that these positions give.
    const bool stale = done.z == 0;
#endif
    if (done.y == 0 && stale) {
      for (uint k = 0; k < count; ++k) {
        positions[k] = bodies[k].position;
        velocities[k] = bodies[k].velocity;
        residues[k] = bodies[k].residue = 0;
      }
      for (uint k = 0; k < count; ++k)
        pull_body(positions, velocities, residues, count, k, gravitational_constant, &bodies[k].force,
                  &bodies[k].jerk);
    }
    uint deepest = 0;
#ifdef BLOCKS
    for (uint k = 0; k < count; ++k) {
      if (done.y == 0) bodies[k].label = open_levels(step, bodies[k]);
      deepest = max(deepest, step_level(bodies[k].label));
    }
#endif
    done.y += WHOLE_STEP >> deepest;
    for (uint k = 0; k < count; ++k) {
      flights[k] = predict_body(step, bodies[k], done.y);
      positions[k] = (real4)(flights[k].position, bodies[k].position.w);
      velocities[k] = (real4)(flights[k].velocity, bodies[k].velocity.w);
      residues[k] = flights[k].residue;
    }
    for (uint k = 0; k < count; ++k) {
      if (!is_due(bodies[k].label, done.y)) continue;
      real4 force;
      real4 jerk;
      pull_body(positions, velocities, residues, count, k, gravitational_constant, &force, &jerk);
      bodies[k] = finish_body(step, bodies[k], flights[k], force, jerk, done.y);
      ++done.w;
    }
    if (done.y < WHOLE_STEP) continue;
    for (uint k = 0; k < count && tracking; ++k) track[done.x * count + k] = positions[k];
    done.xy = (uint2)(done.x + 1, 0);
  }

  for (uint k = 0; k < count; ++k) {
    global real4* own = stored + BODY_QUADS * k;
    own[0] = bodies[k].position;
    own[1] = bodies[k].velocity;
    own[2] = bodies[k].force;
    own[3] = bodies[k].jerk;
    *(global uint2*)(own + 4) = bodies[k].label;
    own[5].xyz = bodies[k].residue;
  }
  vstore4(done, 0, progress);
}

// Copies the bodies that are among the `rows` from `first_row` of the whole state. One item a body.
kernel void deliver_bodies(global const real4* restrict stored, uint count, uint first_row, uint rows,
                           global real4* restrict positions, global real4* restrict velocities,
                           global real4* restrict forces, global real4* restrict jerks,
                           global uint2* restrict labels) {
  if (get_global_id(0) >= count) return;
  const Body body = load_body(stored, get_global_id(0));
  const uint row = body.label.x - first_row;
  if (row >= rows) return;
  positions[row] = body.position;
  velocities[row] = body.velocity;
  forces[row] = body.force;
  labels[row] = body.label;
#ifdef JERKS
  jerks[row] = body.jerk;
#endif
}

#ifndef BLOCKS
// Takes each tracer through all the steps of the bodies' track. One item a row from `first`.
kernel void move_tracers(STEP_PARAMETERS, global const real4* restrict stored, uint count,
                         real gravitational_constant, uint steps, global const real4* restrict track,
                         uint first, uint end, global const real4* restrict positions,
                         global const real4* restrict velocities, global const real4* restrict forces,
                         global const uint2* restrict labels, global real4* restrict next_positions,
                         global real4* restrict next_velocities, global real4* restrict next_forces) {
  const uint i = first + get_global_id(0);
  if (i >= end || (count > 0 && positions[i].w > 0)) return;
  Body tracer = {positions[i], velocities[i], forces[i], (real4)0, labels[i]};
  for (uint k = 0; k < steps; ++k) {
    const Step step = STEP_AT(k);
    const Flight flight = predict_body(step, tracer, WHOLE_STEP);
    real sums[4] = {0};
    for (uint j = 0; j < count; ++j) {
      const real4 source = track[k * count + j];
      const real d[3] = {source.x - flight.position.x, source.y - flight.position.y,
                         source.z - flight.position.z};
      add_pair(d, d, source.w, fmax(stored[BODY_QUADS * j + 1].w, tracer.velocity.w), 1, sums, sums);
    }
    const real4 force = (real4)(sums[0], sums[1], sums[2], 0 - sums[3]) * gravitational_constant;
    tracer = finish_body(step, tracer, flight, force, (real4)0, WHOLE_STEP);
  }
  next_positions[i] = tracer.position;
  next_velocities[i] = tracer.velocity;
  next_forces[i] = tracer.force;
}
#endif
