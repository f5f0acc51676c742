// One particle's step under any scheme: a prediction, and a correction once the forces are known.
//
// A scheme is one header that needs only body.h, comoving.h and step_levels.h, and defines these functions:
//   scheme_predict       where a particle is, part of the way through its own step;
//   scheme_correct       its state at the end of that step, and an estimate for the next step;
// and with BLOCKS:
//   scheme_first_length  the length of its first step;
//   scheme_next_length   the length that it wants for its next step;
//   scheme_change_level  whatever must be done once the level of that step is set.
#include "body.h"
#include "comoving.h"
#include "step_levels.h"

#ifdef HERMITE
#include "hermite.h"
#endif
#ifdef LEAPFROG
#include "leapfrog.h"
#endif

#ifdef BLOCKS
// Sets a particle's level at the start of a step of the system, whose length may differ from the last one's.
static inline uint2 first_levels(Step step, Body body) {
  return with_level(
      step,
      asked_length(body.label) > 0 ? body.label : asking_for(body.label, scheme_first_length(step, body)), 0);
}

// Chooses the next step of a particle that has just taken one of that length. It is from a 64th of that to
// twice as long.
static inline Body with_next_step(Step step, Body body, real length, StepEstimate estimate, uint tick) {
  const uint2 old = body.label;
  // Where rounding hides the motion, a shorter step would only follow noise.
  const Rates rates = rates_at(step, particle_step_at(step, old, tick).now);
  const real moved = length * rates.drift *
                     (magnitude_of(body.velocity.xyz) + length * rates.kick * magnitude_of(body.force.xyz));
#ifdef EXTENDED
  const real resolution = 0x1p-42F;
#else
  const real resolution = sizeof(real) == 4 ? 0x1p-19F : 0x1p-47F;
#endif
  const bool resolved = moved > magnitude_of(body.position.xyz) * resolution;
  const real wanted = scheme_next_length(old, estimate);
  body.label = with_level(
      step, asking_for(old, fmin(fmax(wanted, resolved ? length / 64 : length), 2 * length)), tick);
  return scheme_change_level(step, body, old, length, estimate, tick);
}
#endif

// Predicts where a particle is at a tick. If that is out of range, it records an overflow and stays where it
// was.
static inline PhasePoint predict_body(Step step, Body body, uint tick) {
  PhasePoint phase = scheme_predict(step, body, particle_step_at(step, body.label, tick));
  if (!(fabs(phase.position.x) + fabs(phase.position.y) + fabs(phase.position.z) < 2 * LARGEST_VALUE)) {
    record_overflow(step,
                    isfinite(phase.velocity.x + phase.velocity.y + phase.velocity.z) ? OVERFLOW_POSITION
                                                                                     : OVERFLOW_EXTERNAL,
                    body);
    phase = phase_of(body);
  }
#ifdef PERIODIC
  // Within a step of the system it may stay a little outside the box, and so beside its neighbours in the
  // tree.
  const real limit = tick == WHOLE_STEP ? BOX_SIDE / 2 : 0.5F;
  const real3 turns = select((real3)0, rint(phase.position / BOX_SIDE), fabs(phase.position) > limit);
  phase.position -= turns * BOX_SIDE;
#endif
  return phase;
}

// Ends the step of a particle that is due, given the gravity at its predicted position.
static inline Body finish_body(Step step, Body body, PhasePoint phase, real4 force, real4 jerk, uint tick) {
  const ParticleStep own_step = particle_step_at(step, body.label, tick);
  StepEstimate estimate = {0};
  const PhasePoint end = scheme_correct(step, body, phase, force, jerk, own_step, &estimate);
  const real4 sum = (real4)(end.position + end.velocity, force.w);
  if (!isfinite(sum.x + sum.y + sum.z + sum.w)) {
    record_overflow(
        step, isfinite(force.x + force.y + force.z + force.w) ? OVERFLOW_VELOCITY : OVERFLOW_FORCE, body);
    return body;
  }
  body = with_phase(body, end);
  body.force = force;
  body.jerk = jerk;
#ifdef BLOCKS
  body = with_next_step(step, body, own_step.length, estimate, tick);
#endif
  return body;
}
