// The Hermite scheme of Makino and Aarseth (1992), for motion.h.

typedef struct {
  real3 acceleration;
  real3 jerk;
} Slope;

// Of gravity and the outside together. The outside's jerk is a central difference along the orbit.
static inline Slope whole_slope(Step step, Flight flight, real4 force, real4 jerk, real time, real length) {
  Slope slope = {with_outside(step, force.xyz, flight, time), jerk.xyz};
#ifdef OUTSIDE
  const real gap = length / 8;
  const real later = gap * step.outside->units.z;
  const Flight before = kicked(drifted(flight, -gap), slope.acceleration, -gap);
  const Flight after = kicked(drifted(flight, gap), slope.acceleration, gap);
  slope.jerk += (outside_force(step.outside, after, time + later).xyz -
                 outside_force(step.outside, before, time - later).xyz) /
                (2 * gap);
#endif
  return slope;
}

static inline Slope first_slope(Step step, Body body, Stride stride) {
  return whole_slope(step, flight_of(body), body.force, body.jerk, stride.start, stride.length);
}

// After a time in which the velocity grew by `gain`, and by `mean_gain` on average.
static inline Flight moved_by(Body body, real time, real3 mean_gain, real3 gain) {
#ifdef EXTENDED
  Flight flight = drifted(flight_of(body), time);
  add_product(&flight.position, &flight.residue, mean_gain, time);
  return kicked(flight, gain, 1);
#else
  const real3 way = time * (body.velocity.xyz + mean_gain) + body.residue;
  const real3 position = body.position.xyz + way;
  const Flight flight = {position, body.velocity.xyz + gain, way - (position - body.position.xyz)};
  return flight;
#endif
}

static inline Flight fly_body(Step step, Body body, Stride stride) {
  const Slope slope = first_slope(step, body, stride);
  const real t = stride.elapsed;
  return moved_by(body, t, t / 2 * (slope.acceleration + t / 3 * slope.jerk),
                  t * (slope.acceleration + t / 2 * slope.jerk));
}

// The criterion needs a step to go by. So the first is far too short, and those after it double.
static inline real first_length(Step step, Body body) {
  const real time = magnitude_of(body.force.xyz) / magnitude_of(body.jerk.xyz);
  return fmax(fmin(sqrt(step.tolerance) * time / 16, step.length * 0x1p-10F), step.length * 0x1p-22F);
}

// Aarseth's criterion, at the end of a step of length h. Each derivative is multiplied by its power of h.
// `pulls` is about the sum of the sizes of the pulls, which is far above the acceleration where they cancel.
static inline real length_for_slopes(Slope first, Slope last, real h, real tolerance, real pulls) {
  const real3 drop = first.acceleration - last.acceleration;
  real4 sizes = (real4)(magnitude_of(last.acceleration), magnitude_of(last.jerk * h),
                        magnitude_of((real)6 * drop + h * ((real)2 * first.jerk + (real)4 * last.jerk)),
                        magnitude_of((real)12 * drop + 6 * h * (first.jerk + last.jerk)));
  const real rounded = fmax(sizes.x, pulls) / sizes.w;
  sizes /= sizes.x + sizes.y + sizes.z + sizes.w;
  const real below = sizes.y * sizes.w + sizes.z * sizes.z;
  if (!(below > 0)) return INFINITY;
  // In a step that is too short, rounding hides the third derivative.
  const real shortest = cbrt(rounded * (sizeof(real) == 4 ? 0x1p-16F : 0x1p-45F));
  return h * fmax(sqrt(tolerance * (sizes.x * sizes.z + sizes.y * sizes.y) / below), shortest);
}

static inline Flight land_body(Step step, Body body, Flight flight, real4 force, real4 jerk, Stride stride,
                               Outlook* outlook) {
  const real h = stride.length;
  const Slope first = first_slope(step, body, stride);
#ifdef OWN_FORCE
  // The predicted velocity is of third order, which is too little for a force that depends on it.
  const int rounds = 2;
#else
  const int rounds = 1;
#endif
  Slope last;
  for (int round = 0; round < rounds; ++round) {
    last = whole_slope(step, flight, force, jerk, stride.now, h);
    const real3 gain = h / 2 * (first.acceleration + last.acceleration + h / 6 * (first.jerk - last.jerk));
    flight = moved_by(body, h, (gain + h / 6 * (first.acceleration - last.acceleration)) / 2, gain);
  }
  // The system's size is about 1.
  const real pulls = fabs(force.w) / (4 * fmax(magnitude_of(flight.position), (real)1));
  outlook->length = length_for_slopes(first, last, h, step.tolerance, pulls);
  // This is (w h)^2, on an orbit of angular frequency w.
  const real turn = step.tolerance * (h / outlook->length) * (h / outlook->length);
  if (turn * turn > 30 * COARSE_STEP)
    count_unresolved(step, body, h, last.acceleration - first.acceleration, turn * turn / 30);
  Flight end = with_bounces(step.outside, body.position.xyz, flight, body.label.x, stride.start, stride.now);
#ifdef OUTSIDE
  // A bounce lifts it from behind the surface, and its speed away from there pays for that.
  const real3 lift = end.position - flight.position;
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
