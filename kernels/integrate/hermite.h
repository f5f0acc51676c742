// The fourth-order Hermite scheme of Makino and Aarseth (1992, PASJ 44, 141), as a scheme for motion.h. Needs
// body.h and step_levels.h.

typedef struct {
  real3 acceleration;
  real3 jerk;
} Derivatives;

// The acceleration and the jerk of self-gravity and the external forces together. The external jerk is a
// central difference along the orbit.
static inline Derivatives total_derivatives(Step step, PhasePoint phase, real4 force, real4 jerk, real time,
                                            real length) {
  Derivatives derivatives = {with_external(step, force.xyz, phase, time), jerk.xyz};
#ifdef EXTERNAL
  const real gap = length / 8;
  const real later = gap * step.external->units.z;
  const PhasePoint before = kicked(drifted(phase, -gap), derivatives.acceleration, -gap);
  const PhasePoint after = kicked(drifted(phase, gap), derivatives.acceleration, gap);
  derivatives.jerk += (external_force(step.external, step.grids, after, time + later).xyz -
                       external_force(step.external, step.grids, before, time - later).xyz) /
                      (2 * gap);
#endif
  return derivatives;
}

static inline Derivatives starting_derivatives(Step step, Body body, ParticleStep own_step) {
  return total_derivatives(step, phase_of(body), body.force, body.jerk, own_step.start, own_step.length);
}

// Where a body is after a time in which its velocity grew by `gain`, and by `mean_gain` on average.
static inline PhasePoint moved_by(Body body, real time, real3 mean_gain, real3 gain) {
#ifdef EXTENDED
  PhasePoint phase = drifted(phase_of(body), time);
  add_product(&phase.position, &phase.residue, mean_gain, time);
  return kicked(phase, gain, 1);
#else
  const real3 way = time * (body.velocity.xyz + mean_gain) + body.residue;
  const real3 position = body.position.xyz + way;
  const PhasePoint phase = {position, body.velocity.xyz + gain, way - (position - body.position.xyz)};
  return phase;
#endif
}

static inline PhasePoint scheme_predict(Step step, Body body, ParticleStep own_step) {
  const Derivatives derivatives = starting_derivatives(step, body, own_step);
  const real t = own_step.elapsed;
  return moved_by(body, t, t / 2 * (derivatives.acceleration + t / 3 * derivatives.jerk),
                  t * (derivatives.acceleration + t / 2 * derivatives.jerk));
}

// The criterion needs a step to go by. So the first is far too short, and those after it double.
static inline real scheme_first_length(Step step, Body body) {
  const real time = magnitude_of(body.force.xyz) / magnitude_of(body.jerk.xyz);
  return fmax(fmin(sqrt(step.tolerance) * time / 16, step.length * 0x1p-10F), step.length * 0x1p-22F);
}

// Aarseth's criterion, at the end of a step of length h. Each derivative is multiplied by its power of h.
// `term_sizes` is about the sum of the sizes of the pairwise accelerations, which is far above the total
// where they cancel.
static inline real aarseth_step_length(Derivatives first, Derivatives last, real h, real tolerance,
                                       real term_sizes) {
  const real3 drop = first.acceleration - last.acceleration;
  real4 sizes = (real4)(magnitude_of(last.acceleration), magnitude_of(last.jerk * h),
                        magnitude_of((real)6 * drop + h * ((real)2 * first.jerk + (real)4 * last.jerk)),
                        magnitude_of((real)12 * drop + 6 * h * (first.jerk + last.jerk)));
  const real rounded = fmax(sizes.x, term_sizes) / sizes.w;
  sizes /= sizes.x + sizes.y + sizes.z + sizes.w;
  const real below = sizes.y * sizes.w + sizes.z * sizes.z;
  if (!(below > 0)) return INFINITY;
  // In a step that is too short, rounding hides the third derivative.
  const real shortest = cbrt(rounded * (sizeof(real) == 4 ? 0x1p-16F : 0x1p-45F));
  return h * fmax(sqrt(tolerance * (sizes.x * sizes.z + sizes.y * sizes.y) / below), shortest);
}

static inline PhasePoint scheme_correct(Step step, Body body, PhasePoint phase, real4 force, real4 jerk,
                                        ParticleStep own_step, StepEstimate* estimate) {
  const real h = own_step.length;
  const Derivatives first = starting_derivatives(step, body, own_step);
#ifdef USER_FORCE
  // The predicted velocity is of third order, which is too little for a force that depends on it.
  const int rounds = 2;
#else
  const int rounds = 1;
#endif
  Derivatives last;
  for (int round = 0; round < rounds; ++round) {
    last = total_derivatives(step, phase, force, jerk, own_step.now, h);
    const real3 gain = h / 2 * (first.acceleration + last.acceleration + h / 6 * (first.jerk - last.jerk));
    phase = moved_by(body, h, (gain + h / 6 * (first.acceleration - last.acceleration)) / 2, gain);
  }
  // The system's size is about 1.
  const real term_sizes = fabs(force.w) / (4 * fmax(magnitude_of(phase.position), (real)1));
  estimate->length = aarseth_step_length(first, last, h, step.tolerance, term_sizes);
  // This is (w h)^2, on an orbit of angular frequency w.
  const real turn = step.tolerance * (h / estimate->length) * (h / estimate->length);
  if (turn * turn > 30 * COARSE_STEP)
    count_unresolved(step, body, h, last.acceleration - first.acceleration, turn * turn / 30);
  PhasePoint end =
      with_bounces(step.external, body.position.xyz, phase, body.label.x, own_step.start, own_step.now);
#ifdef EXTERNAL
  // A bounce lifts it from behind the surface, and its speed away from there pays for that.
  const real3 lift = end.position - phase.position;
  if (inner_product(lift, lift) > 0) {
    const real3 away = lift / magnitude_of(lift);
    const real speed = inner_product(end.velocity, away);
    if (speed > 0)
      end.velocity +=
          away * (sqrt(fmax(speed * speed + 2 * inner_product(last.acceleration, lift), (real)0)) - speed);
  }
#endif
  return end;
}

static inline real scheme_next_length(uint2 old_label, StepEstimate estimate) {
  return estimate.length;
}

// The Hermite scheme starts afresh at every step, so a change of length needs no correction.
static inline Body scheme_change_level(Step step, Body body, uint2 old_label, real length,
                                       StepEstimate estimate, uint tick) {
  return body;
}
