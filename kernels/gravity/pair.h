// The law between two particles, for any softening. Needs constants.h and real.h. The includer defines
// `lane`, which is a real or a vector of them, and LANE_INVERSE_ROOT. The host may define SPLINE, and MIXED
// if the particles' softenings differ.

// The spline is Newtonian beyond this many softenings.
#define SPLINE_REACH ((real)14 / 5)
#define FIFTEENTHS(n) ((real)(n) / 15)

// The inner loops take a softening in the form that costs them least: its square for Plummer's kernel, and
// the inverse of its reach for the spline. A pair has the larger of its particles' softenings.
#ifdef SPLINE
#define NO_SOFTENING (real)0x1.ffp39F  // Its reach just holds the particles that are at one place.
#define PREPARED(squared, inverse_root) \
  ((squared) > (real)SOFTENING_FLOOR ? inverse_root(squared) * (1 / SPLINE_REACH) : NO_SOFTENING)
#define PREPARED_OF_PAIR(a, b) min(a, b)
#else
#define PREPARED(squared, inverse_root) (squared)
#define PREPARED_OF_PAIR(a, b) max(a, b)
#endif

INLINE real prepared_softening(real squared) {
  return PREPARED(squared, inverse_root);
}

INLINE lane softened_squares(const lane* d, lane softening_squared) {
  return MULADD(d[2], d[2], MULADD(d[1], d[1], MULADD(d[0], d[0], softening_squared)));
}

// The spline's law. With a source of unit mass at the offset d, and G = 1, the depth of the potential is
// depth * inverse, and the acceleration is pull * inverse^3 d. Both factors are exactly 1 beyond the reach.
typedef struct {
  lane inverse;  // Of the distance; or in the inner half, of the reach.
  lane pull;
  lane depth;
  lane slope;  // The derivative of pull * inverse^3 is slope * inverse^5 times the distance.
} Spline;

// At any distance, with no branch. `inverse` is that of the distance.
INLINE Spline spline_at(lane distance, lane inverse, lane inverse_reach) {
#define OF(x) (lane) FIFTEENTHS(x)
  const lane u = distance * inverse_reach;
  const lane u2 = u * u;
  const lane rest = clamp(MULADD(-distance, inverse_reach, (lane)1), (lane)0, (lane)1);
  const lane rest4 = (rest * rest) * (rest * rest);
  const lane outer_pull = MULADD(rest4, MULADD(rest, MULADD(rest, OF(-160), OF(384)), OF(-240)), (lane)1);
  const lane outer_depth = MULADD(rest4 * rest, MULADD(rest, OF(32), OF(-48)), (lane)1);
  const lane outer_slope = MULADD(OF(960) * (rest * rest * rest), min(u2 * u, (lane)1), -3 * outer_pull);
  const lane inner_pull = MULADD(u2, MULADD(u, OF(480), OF(-576)), OF(160));
  const lane inner_depth = MULADD(u2, MULADD(u2, MULADD(u, OF(-96), OF(144)), OF(-80)), OF(42));
  const lane inner_slope = MULADD(u, OF(1440), OF(-1152));
#undef OF
#define BY_HALF(inner, outer) (u < (real)0.5F ? inner : outer)
  const Spline spline = {BY_HALF(inverse_reach, inverse), BY_HALF(inner_pull, outer_pull),
                         BY_HALF(inner_depth, outer_depth), BY_HALF(inner_slope, outer_slope)};
#undef BY_HALF
  return spline;
}

// A scalar's true is 1, and a vector's is -1. any() reads the sign. lanes.h has a faster form.
#ifndef ANY_LANE
#define ANY_LANE(condition) any(0 - ((condition)&1))
#endif

// What a loop knows of its pairs and the spline's reach. It changes no bit of the result.
enum Reach { BEYOND_REACH, SELDOM_WITHIN_REACH, OFTEN_WITHIN_REACH };

// Adds the acceleration from one source to sum[0..2], and returns the depth of its potential. `softening` is
// the pair's, prepared. If it may be `absent`, particles at one place have no potential.
INLINE lane add_pull(const lane* d, lane mass, lane softening, bool absent, enum Reach reach, lane* sum) {
#ifdef SPLINE
  const lane squared = softened_squares(d, (lane)SOFTENING_FLOOR);
#else
  const lane squared = softened_squares(d, softening);
#endif
  const lane inverse = LANE_INVERSE_ROOT(squared);
  lane depth = mass * inverse;
  // Other orders of this product cost direct summation 6% to 16% on an H200.
  lane pull = inverse * inverse * mass * inverse;
#ifdef SPLINE
  if (reach == OFTEN_WITHIN_REACH ||
      (reach == SELDOM_WITHIN_REACH && ANY_LANE(squared * (softening * softening) < 1))) {
    const Spline spline = spline_at(squared * inverse, inverse, softening);
    depth = mass * spline.inverse;
    pull = depth * (spline.inverse * spline.inverse) * spline.pull;
    depth *= spline.depth;
    if (absent) depth = squared > (real)SOFTENING_FLOOR || softening < NO_SOFTENING ? depth : (lane)0;
  }
#else
  if (absent) depth = squared > (real)SOFTENING_FLOOR ? depth : (lane)0;
#endif
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) sum[axis] = MULADD(pull, d[axis], sum[axis]);
  return depth;
}

// For a source of unit mass at the offset d, moving away at v, and with G = 1.
typedef struct {
  lane pull;   // The acceleration is pull d.
  lane depth;  // Minus the potential.
  lane bend;   // The jerk is pull (v + bend (d.v) d).
} Pair;

// `softening` is the larger of the two particles'. With none, they exert nothing at the same place.
static inline Pair pair_at(lane distance_squared, lane softening) {
#ifdef SPLINE
  const lane squared = distance_squared + (real)SOFTENING_FLOOR;
#else
  const lane squared = distance_squared + max(softening * softening, (lane)SOFTENING_FLOOR);
#endif
  const lane root = LANE_INVERSE_ROOT(squared);
  const lane inverse = squared > (real)SOFTENING_FLOOR ? root : (lane)0;
  const lane square = inverse * inverse;
  Pair pair = {square * inverse, inverse, (real)-3 * square};
#ifdef SPLINE
  const lane reach = softening * SPLINE_REACH;
  if (!ANY_LANE(squared < reach * reach)) return pair;
  const Spline spline = spline_at(squared * root, root, (real)1 / reach);
  const lane scale = spline.inverse * spline.inverse;
  pair.pull = squared < reach * reach ? spline.pull * (scale * spline.inverse) : pair.pull;
  pair.depth = squared < reach * reach ? spline.depth * spline.inverse : pair.depth;
  pair.bend = squared < reach * reach ? spline.slope / spline.pull * scale : pair.bend;
#endif
  return pair;
}

// Adds one source to an acceleration and a depth of potential in force[0..3], and with JERKS to jerk[0..2].
static inline void add_pair(const lane* d, const lane* v, real mass, lane softening, lane counts_in_depth,
                            lane* force, lane* jerk) {
  const Pair pair = pair_at(MULADD(d[2], d[2], MULADD(d[1], d[1], d[0] * d[0])), softening);
  const lane pull = pair.pull * mass;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) force[axis] = MULADD(pull, d[axis], force[axis]);
  force[3] = MULADD(pair.depth * counts_in_depth, (lane)mass, force[3]);
#ifdef JERKS
  const lane turn = pair.bend * MULADD(d[2], v[2], MULADD(d[1], v[1], d[0] * v[0]));
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) jerk[axis] = MULADD(pull, MULADD(turn, d[axis], v[axis]), jerk[axis]);
#endif
}
