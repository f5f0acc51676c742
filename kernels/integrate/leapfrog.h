// Kick-drift-kick, for motion.h.

static inline real3 first_acceleration(Step step, Body body, Stride stride) {
  return with_outside(step, body.force.xyz, flight_of(body), stride.start);
}

// With the velocity of halfway.
static inline Flight fly_body(Step step, Body body, Stride stride) {
  const Flight halfway = kicked(flight_of(body), first_acceleration(step, body, stride), stride.length / 2);
  return with_bounces(step.outside, body.position.xyz, drifted(halfway, stride.elapsed), body.label.x,
                      stride.start, stride.now);
}

// In such a step, the acceleration moves a particle by the tolerance times its softening.
static inline real length_for_pull(Step step, Body body, real3 acceleration) {
  return sqrt(2 * step.tolerance * body.velocity.w / magnitude_of(acceleration));
}

// And in such a step, so does the jerk, about. A passing neighbour shows in that long before its pull counts.
static inline real length_for_jerk(Step step, Body body, real3 jerk) {
  return sqrt(step.tolerance) * cbrt(body.velocity.w / (5 * magnitude_of(jerk)));
}

// No jerk is known yet.
static inline real first_length(Step step, Body body) {
  return length_for_pull(step, body, first_acceleration(step, body, stride_at(step, body.label, 1))) / 4;
}

// With steps of length h, leapfrog's velocity exceeds the true one by h^2/12 times the jerk. A change of
// length that ignored this would change the energy, mostly upwards. The jerk at a change is interpolated
// between the steps on either side of it, so each step mends a part of the change before it and a part of the
// change after.
static inline Body mend_changes(Body body, real3 jerk, real before, real length, real after) {
  const real3 late = jerk * (before * (length - before) / 12);
  Flight flight = kicked(flight_of(body), late + jerk * (after * (after - length) / 12), 1);
  add_product(&flight.position, &flight.residue, late, length);
  return with_flight(body, flight);
}

static inline Flight land_body(Step step, Body body, Flight flight, real4 force, real4 jerk, Stride stride,
                               Outlook* outlook) {
  real3 acceleration = with_outside(step, force.xyz, flight, stride.now);
  Flight end = kicked(flight, acceleration, stride.length / 2);
#ifdef OWN_FORCE
  // A force that depends on the velocity needs that of the end, to stay of second order.
  acceleration = with_outside(step, force.xyz, end, stride.now);
  end = kicked(flight, acceleration, stride.length / 2);
#endif
  const real3 first = first_acceleration(step, body, stride);
  const real3 change = acceleration - first;
  // On an orbit of angular frequency w, a step of length h errs by (w h)^2 / 12.
  const real whole = 12 * fmax(inner_product(first, first), inner_product(acceleration, acceleration));
  if (is_checked(body) && inner_product(change, change) > COARSE_STEP * whole)
    count_unresolved(step, body, stride.length, change, inner_product(change, change) / whole);
#ifdef BLOCKS
  outlook->jerk = change / stride.length;
  outlook->length =
      fmin(length_for_pull(step, body, acceleration), length_for_jerk(step, body, outlook->jerk));
#endif
  return end;
}
