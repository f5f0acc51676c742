// What the expansion of the universe does to a step. Needs body.h.
//
// With COMOVING, time is the logarithm of the scale factor a, positions and the accelerations g are comoving,
// and velocities are peculiar. With the Hubble rate H, a particle then obeys
//   dx/dt = v / (a H)        d(a v)/dt = g / (a H)
// Without COMOVING, every rate here is 1, and nothing slows a particle.

// How fast a velocity changes the position, and an acceleration the velocity, at some time.
typedef struct {
  real drift;
  real kick;
} Rates;

static inline Rates rates_at(Step step, real time) {
#ifdef COMOVING
  const real a = exp(time);
  const real4 expansion = step.external->expansion;
  const real drift = 1 / (expansion.w * sqrt(expansion.x / a + expansion.y + expansion.z * a * a));
  const Rates rates = {drift, drift / a};
#else
  const Rates rates = {1, 1};
#endif
  return rates;
}

// Returns by how much the time changes in half of a step. It is negative in a run that goes backwards.
static inline real half_span(Step step, ParticleStep own_step) {
  return own_step.length / 2 * step.external->units.z;
}

// Slows a particle as half of its step of expansion does.
static inline PhasePoint slowed(Step step, PhasePoint phase, ParticleStep own_step) {
#ifdef COMOVING
  add_product(&phase.velocity, &phase.velocity_residue, phase.velocity, expm1(-half_span(step, own_step)));
#endif
  return phase;
}

// Returns the second derivative of the position that an acceleration causes.
static inline real3 as_path_acceleration(Rates rates, real3 acceleration) {
  return acceleration * (rates.drift * rates.kick);
}
