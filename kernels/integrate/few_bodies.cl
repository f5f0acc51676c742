// Many steps in one launch, for up to FEW_BODIES bodies and any number of tracers that move in their field.
#include "motion.h"

typedef real lane;
#define LANE_INVERSE_ROOT inverse_root
// pair.h needs the definitions above.
#include "pair.h"

#define BODY_QUADS 7

static inline Body load_body(global const real4* bodies, uint k) {
  global const real4* own = bodies + BODY_QUADS * k;
  const Body body = {own[0],
                     own[1],
                     own[2],
                     own[3],
                     *(global const uint2*)(own + 4),
                     own[5].xyz,
                     own[6].xyz,
                     INDEX_HIGH(((global const uint*)(own + 4))[2])};
  return body;
}

// Sums the force and the jerk on the kth of some bodies, which are at these points of phase space.
static inline void sum_gravity_on_body(const Body* bodies, const PhasePoint* phases, uint count, uint k,
                                       real gravitational_constant, real4* force, real4* jerk) {
  real sums[7] = {0};
  for (uint j = 0; j < count; ++j) {
    if (j == k || bodies[j].position.w == 0 || gravitational_constant == 0) continue;
    real3 offset = phases[j].position - phases[k].position;
#if defined(JERKS) || defined(EXTENDED)
    // A close pair is then as exact anywhere as it would be at the origin.
    offset += phases[j].residue - phases[k].residue;
#endif
    const real3 drift = SEPARATION(phases[j].velocity, phases[j].velocity_residue, phases[k].velocity,
                                   phases[k].velocity_residue);
    const real d[3] = {offset.x, offset.y, offset.z};
    const real v[3] = {drift.x, drift.y, drift.z};
    add_pair(d, v, bodies[j].position.w, fmax(bodies[j].velocity.w, bodies[k].velocity.w), 1, sums, sums + 4);
  }
  *force = (real4)(sums[0], sums[1], sums[2], 0 - sums[3]) * gravitational_constant;
  *jerk = (real4)(sums[4], sums[5], sums[6], 0) * gravitational_constant;
}

// A single work item advances the bodies by up to `budget` substeps. `progress` holds the whole steps done
// and the tick, and then the substeps and the particle steps of this launch. With `tracking`,
// track[step][body] receives two quads: the position at the end of the step with the mass, and its residue
// with the softening.
kernel void move_bodies(STEP_PARAMETERS, global real4* restrict stored, uint count,
                        real gravitational_constant, uint steps, uint budget, global uint* restrict progress,
                        uint tracking, global real4* restrict track) {
  Body bodies[FEW_BODIES];
  PhasePoint phases[FEW_BODIES];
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
#ifndef EXTENDED
        bodies[k].residue = 0;
#endif
        phases[k] = phase_of(bodies[k]);
      }
      for (uint k = 0; k < count; ++k)
        sum_gravity_on_body(bodies, phases, count, k, gravitational_constant, &bodies[k].force,
                            &bodies[k].jerk);
    }
    uint deepest = 0;
#ifdef BLOCKS
    for (uint k = 0; k < count; ++k) {
      if (done.y == 0) bodies[k].label = first_levels(step, bodies[k]);
      deepest = max(deepest, step_level(bodies[k].label));
    }
#endif
    done.y += WHOLE_STEP >> deepest;
    for (uint k = 0; k < count; ++k) phases[k] = predict_body(step, bodies[k], done.y);
    for (uint k = 0; k < count; ++k) {
      if (!is_due(bodies[k].label, done.y)) continue;
      real4 force;
      real4 jerk;
      sum_gravity_on_body(bodies, phases, count, k, gravitational_constant, &force, &jerk);
      bodies[k] = finish_body(step, bodies[k], phases[k], force, jerk, done.y);
      ++done.w;
    }
    if (done.y < WHOLE_STEP) continue;
    for (uint k = 0; k < count && tracking; ++k) {
      track[2 * (done.x * count + k)] = (real4)(phases[k].position, bodies[k].position.w);
      track[2 * (done.x * count + k) + 1] = (real4)(phases[k].residue, bodies[k].velocity.w);
    }
    done.xy = (uint2)(done.x + 1, 0);
  }

  for (uint k = 0; k < count; ++k) {
    global real4* own = stored + BODY_QUADS * k;
    own[0] = bodies[k].position;
    own[1] = bodies[k].velocity;
    own[2] = bodies[k].force;
    own[3] = bodies[k].jerk;
    *(global uint2*)(own + 4) = bodies[k].label;
    own[5] = (real4)(bodies[k].residue, 0);
    own[6] = (real4)(bodies[k].velocity_residue, 0);
  }
  vstore4(done, 0, progress);
}

// Copies each body to its row of the shard, unless `rows` has NO_NODE for it. One work item handles one body.
kernel void deliver_bodies(global const real4* restrict stored, uint count, global const uint* restrict rows,
                           global real4* restrict positions, global real4* restrict velocities,
                           global real4* restrict forces, global real4* restrict jerks,
                           global uint2* restrict labels, global real4* restrict residues,
                           global real4* restrict velocity_residues) {
  if (get_global_id(0) >= count) return;
  const Body body = load_body(stored, get_global_id(0));
  const uint row = rows[get_global_id(0)];
  if (row == NO_NODE) return;
  positions[row] = body.position;
  velocities[row] = body.velocity;
  forces[row] = body.force;
  labels[row] = body.label;
#ifdef EXTENDED
  residues[row] = (real4)(body.residue, 0);
  velocity_residues[row] = (real4)(body.velocity_residue, 0);
#endif
#ifdef JERKS
  jerks[row] = body.jerk;
#endif
}

#ifndef BLOCKS
// Takes each tracer through all the steps of the bodies' track. One work item handles one row, counted from
// `first`.
kernel void move_tracers(STEP_PARAMETERS, uint count, real gravitational_constant, uint steps,
                         global const real4* restrict track, uint first, uint end, uint first_tracer,
                         global const real4* restrict positions, global const real4* restrict velocities,
                         global const real4* restrict forces, global const uint2* restrict labels,
                         global const real4* restrict residues,
                         global const real4* restrict velocity_residues,
                         global const uint* restrict index_highs, global real4* restrict next_positions,
                         global real4* restrict next_velocities, global real4* restrict next_forces,
                         global real4* restrict next_residues,
                         global real4* restrict next_velocity_residues) {
  const uint i = first + get_global_id(0);
  if (i >= end || (count > 0 && positions[i].w > 0)) return;
  Body tracer = {positions[i],
                 velocities[i],
                 forces[i],
                 (real4)0,
                 labels[i],
                 RESIDUE_IN(residues, i).xyz,
                 RESIDUE_IN(velocity_residues, i).xyz,
                 INDEX_HIGH(index_highs[i])};
  for (uint k = 0; k < steps; ++k) {
    const Step step = STEP_AT(k);
    const PhasePoint phase = predict_body(step, tracer, WHOLE_STEP);
    real sums[4] = {0};
    for (uint j = 0; j < count; ++j) {
      global const real4* source = track + 2 * (k * count + j);
      const real3 apart = SEPARATION(source[0].xyz, source[1].xyz, phase.position, phase.residue);
      const real d[3] = {apart.x, apart.y, apart.z};
      add_pair(d, d, source[0].w, fmax(source[1].w, tracer.velocity.w), 1, sums, sums);
    }
    const real4 force = (real4)(sums[0], sums[1], sums[2], 0 - sums[3]) * gravitational_constant;
    tracer = finish_body(step, tracer, phase, force, (real4)0, WHOLE_STEP);
    COUNT_LAUNCH_IF(i == first_tracer && k == 0);
  }
  next_positions[i] = tracer.position;
  next_velocities[i] = tracer.velocity;
  next_forces[i] = tracer.force;
#ifdef EXTENDED
  next_residues[i] = (real4)(tracer.residue, 0);
  next_velocity_residues[i] = (real4)(tracer.velocity_residue, 0);
#endif
}
#endif
