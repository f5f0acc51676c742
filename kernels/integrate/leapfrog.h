// The kick-drift-kick leapfrog, as a scheme for motion.h. Needs body.h, comoving.h and step_levels.h.

static inline real3 first_acceleration(Step step, Body body, ParticleStep own_step) {
  return with_external(step, body.force.xyz, phase_of(body), own_step.start);
}

// The first kick and the drift. The result has the velocity of the middle of the step.
static inline PhasePoint scheme_predict(Step step, Body body, ParticleStep own_step) {
  const real kick = own_step.length / 2 * rates_at(step, own_step.start).kick;
  const real drift = own_step.elapsed * rates_at(step, own_step.start + half_span(step, own_step)).drift;
  const PhasePoint halfway =
      slowed(step, kicked(phase_of(body), first_acceleration(step, body, own_step), kick), own_step);
  return with_bounces(step.external, body.position.xyz, drifted(halfway, drift), body.label.x, own_step.start,
                      own_step.now);
}

// The step in which the acceleration moves a particle by the tolerance times its softening.
static inline real length_for_acceleration(Step step, Body body, real3 acceleration) {
  return sqrt(2 * step.tolerance * body.velocity.w / magnitude_of(acceleration));
}

// The step in which the jerk moves it about as far. A passing neighbour shows in the jerk long before it
// shows in the acceleration.
static inline real length_for_jerk(Step step, Body body, real3 jerk) {
  return sqrt(step.tolerance) * cbrt(body.velocity.w / (5 * magnitude_of(jerk)));
}

// No jerk is known before the first step, so that step is made four times shorter wherever the jerk counts.
static inline real scheme_first_length(Step step, Body body) {
  const ParticleStep own_step = particle_step_at(step, body.label, 1);
  const real3 acceleration = first_acceleration(step, body, own_step);
  const real length =
      length_for_acceleration(step, body, as_path_acceleration(rates_at(step, own_step.start), acceleration));
#ifdef PERIODIC
  return length;
#else
  return length / 4;
#endif
}

// With steps of length h, leapfrog's velocity exceeds the true one by h^2/12 times the jerk. A change of
// length that ignored this would change the energy, mostly upwards. The jerk at a change is interpolated
// between the steps on either side of it, so each step corrects a part of the change before it and a part of
// the change after.
static inline Body correct_for_step_changes(Body body, Rates rates, real3 jerk, real before, real length,
                                            real after) {
  const real3 late = jerk * (before * (length - before) / 12);
  PhasePoint phase = kicked(phase_of(body), late + jerk * (after * (after - length) / 12), 1 / rates.drift);
  add_product(&phase.position, &phase.residue, late, length);
  return with_phase(body, phase);
}

// The second kick.
static inline PhasePoint scheme_correct(Step step, Body body, PhasePoint phase, real4 force, real4 jerk,
                                        ParticleStep own_step, StepEstimate* estimate) {
  real3 acceleration = with_external(step, force.xyz, phase, own_step.now);
  const Rates rates = rates_at(step, own_step.now);
  PhasePoint end = kicked(slowed(step, phase, own_step), acceleration, own_step.length / 2 * rates.kick);
#ifdef USER_FORCE
  // A force that depends on the velocity needs that of the end, to stay of second order.
  acceleration = with_external(step, force.xyz, end, own_step.now);
  end = kicked(phase, acceleration, own_step.length / 2);
#endif
  const real3 first = first_acceleration(step, body, own_step);
  const real3 change = acceleration - first;
  // On an orbit of angular frequency w, a step of length h errs by (w h)^2 / 12.
  const real whole = 12 * fmax(inner_product(first, first), inner_product(acceleration, acceleration));
  if (is_checked(body) && inner_product(change, change) > COARSE_STEP * whole)
    count_unresolved(step, body, own_step.length, change, inner_product(change, change) / whole);
#ifdef BLOCKS
  estimate->jerk = as_path_acceleration(rates, change) / own_step.length;
  estimate->length = length_for_acceleration(step, body, as_path_acceleration(rates, acceleration));
#ifndef PERIODIC
  // The particles of a box sample dark matter, so their encounters need not be followed.
  estimate->length = fmin(estimate->length, length_for_jerk(step, body, estimate->jerk));
#endif
#endif
  return end;
}

#ifdef BLOCKS
// The criterion describes the last step. Where it is falling, it will have fallen as far again in the next.
static inline real scheme_next_length(uint2 old_label, StepEstimate estimate) {
  return estimate.length * clamp(estimate.length / asked_length(old_label), (real)0.5F, (real)1);
}

// Records the change of level in the label, and corrects the velocity for it. `length` is that of the step
// which has just ended.
static inline Body scheme_change_level(Step step, Body body, uint2 old_label, real length,
                                       StepEstimate estimate, uint tick) {
  if (tick < WHOLE_STEP) body.label = asking_for(body.label, estimate.length);
  // A change is kept as the number of halvings, where 7 stands for a doubling.
  const uint last = old_label.y >> 13 & 7;
  const uint change = (step_level(body.label) - step_level(old_label)) & 7;
  body.label.y = (body.label.y & ~0xe000U) | change << 13;
  const Rates rates = rates_at(step, particle_step_at(step, old_label, tick).now);
  return correct_for_step_changes(body, rates, estimate.jerk,
                                  last == 7 ? length / 2 : length * (real)(1 << last), length,
                                  step.length * part_of_step(WHOLE_STEP >> step_level(body.label)));
}
#endif
