// Kick-drift-kick, for motion.h.

// A step doubles only when this many times the double would do. Each change of step breaks the scheme's
// symmetry in time.
#define RELUCTANCE 1.0F

static inline real3 half_kick(real3 velocity, real3 acceleration, real length) {
  return MULADD(acceleration, (real3)(length / 2), velocity);
}

// With the velocity of halfway.
static inline Flight fly_body(Step step, Body body, Stride stride) {
  Flight flight = {body.position.xyz, body.velocity.xyz};
  flight.velocity =
      half_kick(flight.velocity, with_outside(step, body.force.xyz, flight, stride.start), stride.length);
  flight.position = MULADD(flight.velocity, (real3)stride.elapsed, flight.position);
  return with_bounces(step.outside, body.position.xyz, flight, body.label.x, stride.start, stride.now);
}

// In such a step, the acceleration moves a particle by the tolerance times its softening.
static inline real length_for_pull(Step step, Body body, real3 acceleration) {
  return sqrt(2 * step.tolerance * body.velocity.w / magnitude_of(acceleration));
}

static inline real first_length(Step step, Body body) {
  const Flight flight = {body.position.xyz, body.velocity.xyz};
  return length_for_pull(step, body,
                         with_outside(step, body.force.xyz, flight, stride_at(step, body.label, 1).start));
}

static inline Flight land_body(Step step, Body body, Flight flight, real4 force, real4 jerk, Stride stride,
                               real* wanted) {
  real3 acceleration = with_outside(step, force.xyz, flight, stride.now);
  Flight end = {flight.position, half_kick(flight.velocity, acceleration, stride.length)};
#ifdef OWN_FORCE
  // A force that depends on the velocity needs that of the end, to stay of second order.
  acceleration = with_outside(step, force.xyz, end, stride.now);
  end.velocity = half_kick(flight.velocity, acceleration, stride.length);
#endif
#ifdef BLOCKS
  *wanted = length_for_pull(step, body, acceleration);
#endif
  return end;
}
