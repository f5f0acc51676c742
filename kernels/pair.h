// The law between two particles, for any softening. Needs constants.h and real.h. The includer defines
// `lane`, which is a real or a vector of them, and LANE_INVERSE_ROOT. The host may define SPLINE, and MIXED
// if the particles' softenings differ.

// The spline is Newtonian beyond this many softenings.
#define SPLINE_REACH ((real)14 / 5)
#define FIFTEENTHS(n) ((real)(n) / 15)

// The inner loops take a softening in the form that costs them least: its square for Plummer's kernel, and
// the inverse of its reach for the spline. A pair has the larger of its particles' softenings.
#ifdef SPLINE
#define PREPARED(squared, inverse_root) \
  ((squared) > (real)SOFTENING_FLOOR ? inverse_root(squared) * (1 / SPLINE_REACH) : (real)0x1p41F)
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

// For a source of unit mass at the offset d, moving away at v, and with G = 1.
typedef struct {
  lane pull;   // The acceleration is pull d.
  lane depth;  // Minus the potential.
  lane bend;   // The jerk is pull (v + bend (d.v) d).
} Pair;

// At any distance, with no branch. `inverse` is that of the distance.
INLINE Pair spline_pair(lane distance, lane inverse, lane inverse_reach) {
#define OF(x) (lane) FIFTEENTHS(x)
  const lane u = distance * inverse_reach;
  const lane u2 = u * u;
  const lane rest = clamp(MULADD(-distance, inverse_reach, (lane)1), (lane)0, (lane)1);
  const lane rest4 = (rest * rest) * (rest * rest);
  const lane mass_within = MULADD(rest4, MULADD(rest, MULADD(rest, OF(-160), OF(384)), OF(-240)), (lane)1);
  const lane outer_depth = MULADD(rest4 * rest, MULADD(rest, OF(32), OF(-48)), (lane)1);
  const lane inner_pull = MULADD(u2, MULADD(u, OF(480), OF(-576)), OF(160));
  const lane inner_depth = MULADD(u2, MULADD(u2, MULADD(u, OF(-96), OF(144)), OF(-80)), OF(42));
  const lane scale = u < (real)0.5F ? inverse_reach : inverse;
  const lane pull = u < (real)0.5F ? inner_pull : mass_within;
  const lane slope = u < (real)0.5F ? MULADD(u, OF(1440), OF(-1152))
                                    : MULADD(OF(960) * (rest * rest * rest), min(u2 * u, (lane)1), -3 * pull);
#undef OF
  const Pair pair = {pull * (scale * scale * scale), (u < (real)0.5F ? inner_depth : outer_depth) * scale,
                     slope / pull * (scale * scale)};
  return pair;
}

// A scalar's true is 1, and a vector's is -1. any() reads the sign.
#ifndef ANY_LANE
#define ANY_LANE(condition) any(0 - ((condition)&1))
#endif

// Adds the acceleration from one source to sum[0..2], and returns the depth of its potential. `softening` is
// the pair's, prepared. If it may be `absent`, particles at one place have no potential. The spline is behind
// a branch if lanes are `seldom_within` its reach.
INLINE lane add_pull(const lane* d, real mass, lane softening, bool absent, bool seldom_within, lane* sum) {
#ifdef SPLINE
  const lane squared = softened_squares(d, (lane)SOFTENING_FLOOR);
#else
  const lane squared = softened_squares(d, softening);
#endif
  const lane inverse = LANE_INVERSE_ROOT(squared);
  lane depth = mass * inverse;
  lane pull = depth * (inverse * inverse);
#ifdef SPLINE
  const lane distance = squared * inverse;
  if (!seldom_within || ANY_LANE(distance * softening < 1)) {
    const Pair pair = spline_pair(distance, inverse, softening);
    // Whether the branch is taken must not change the lanes that are beyond the reach.
    pull = seldom_within ? (distance * softening < 1 ? mass * pair.pull : pull) : mass * pair.pull;
    depth = seldom_within ? (distance * softening < 1 ? mass * pair.depth : depth) : mass * pair.depth;
  }
  if (absent) depth = squared > (real)SOFTENING_FLOOR || softening < (real)0x1p41F ? depth : (lane)0;
#else
  if (absent) depth = squared > (real)SOFTENING_FLOOR ? depth : (lane)0;
#endif
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) sum[axis] = MULADD(pull, d[axis], sum[axis]);
  return depth;
}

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
  const Pair within = spline_pair(squared * root, root, (real)1 / reach);
  pair.pull = squared < reach * reach ? within.pull : pair.pull;
  pair.depth = squared < reach * reach ? within.depth : pair.depth;
  pair.bend = squared < reach * reach ? within.bend : pair.bend;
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
