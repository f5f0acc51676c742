// The softened force between two particles (P2P), which every solver uses. The kernel is Plummer's, or with
// SPLINE the cubic spline of Monaghan & Lattanzio (1985, A&A 149, 135), scaled as in GADGET. The host defines
// MIXED if the particles' softenings differ. A pair then uses the larger of its two.
//
// `depth` means minus the potential. Nothing here includes G. The includer includes constants.h and real.h,
// and defines `lane`, which is a real or a vector of them, and LANE_INVERSE_ROOT.

// The spline's reach, which is the radius of its support, is this many softenings. Beyond it the force is
// Newtonian.
#define SPLINE_REACH ((real)14 / 5)
#define FIFTEENTHS(n) ((real)(n) / 15)

// The inner loops take a prepared softening, which is the form that costs them least: the square for
// Plummer's kernel, and the inverse of the reach for the spline.
#ifdef SPLINE
#define NO_SOFTENING (real)0x1.ffp39F  // This reach holds only coincident particles.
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

// The spline at one distance. For a source of unit mass at the offset d, minus the potential is depth *
// inverse, and the acceleration is force_factor * inverse^3 d. Both factors are exactly 1 beyond the reach.
typedef struct {
  lane inverse;  // 1 over the distance, or within half the reach, 1 over the reach.
  lane force_factor;
  lane depth;
  lane slope;  // The derivative of force_factor * inverse^3 is slope * inverse^5 times the distance.
} Spline;

// Evaluates the spline at any distance, with no branch. `inverse` is 1 over the distance.
INLINE Spline spline_at(lane distance, lane inverse, lane inverse_reach) {
#define OF(x) (lane) FIFTEENTHS(x)
  const lane u = distance * inverse_reach;
  const lane u2 = u * u;
  const lane rest = clamp(MULADD(-distance, inverse_reach, (lane)1), (lane)0, (lane)1);
  const lane rest4 = (rest * rest) * (rest * rest);
  const lane outer_force = MULADD(rest4, MULADD(rest, MULADD(rest, OF(-160), OF(384)), OF(-240)), (lane)1);
  const lane outer_depth = MULADD(rest4 * rest, MULADD(rest, OF(32), OF(-48)), (lane)1);
  const lane outer_slope = MULADD(OF(960) * (rest * rest * rest), min(u2 * u, (lane)1), -3 * outer_force);
  const lane inner_force = MULADD(u2, MULADD(u, OF(480), OF(-576)), OF(160));
  const lane inner_depth = MULADD(u2, MULADD(u2, MULADD(u, OF(-96), OF(144)), OF(-80)), OF(42));
  const lane inner_slope = MULADD(u, OF(1440), OF(-1152));
#undef OF
#define BY_HALF(inner, outer) (u < (real)0.5F ? inner : outer)
  const Spline spline = {BY_HALF(inverse_reach, inverse), BY_HALF(inner_force, outer_force),
                         BY_HALF(inner_depth, outer_depth), BY_HALF(inner_slope, outer_slope)};
#undef BY_HALF
  return spline;
}

// This works for scalars and vectors alike: a scalar's true is 1 and a vector's is -1, and any() reads the
// sign. lanes.h has a faster form.
#ifndef ANY_LANE
#define ANY_LANE(condition) any(0 - ((condition)&1))
#endif

// What a loop knows of how often its pairs lie within the spline's reach. It selects the fastest code, and
// changes no bit of the result.
enum Reach { BEYOND_REACH, SELDOM_WITHIN_REACH, OFTEN_WITHIN_REACH };

// A lane beyond the spline's reach must get the same bits whether or not another lane is within it. So both
// cases take this product in one order.
INLINE lane mass_over_cube(lane mass, lane inverse) {
#ifdef ALWAYS_WITH_DEPTH
  return mass * inverse * (inverse * inverse);
#else
  // Other orders cost direct summation 6% to 16% on an H200.
  return inverse * inverse * mass * inverse;
#endif
}

// P2P: adds the acceleration from a source at the offset d to sum[0..2], and returns minus its potential.
// `softening` is the pair's, prepared. Set `unsoftened` if it may be 0, so that coincident particles have no
// potential.
INLINE lane p2p(const lane* d, lane mass, lane softening, bool unsoftened, enum Reach reach, lane* sum) {
#ifdef SPLINE
  const lane squared = softened_squares(d, (lane)SOFTENING_FLOOR);
#else
  const lane squared = softened_squares(d, softening);
#endif
  const lane inverse = LANE_INVERSE_ROOT(squared);
  lane depth = mass * inverse;
  lane force_factor = mass_over_cube(mass, inverse);
#ifdef SPLINE
  if (reach == OFTEN_WITHIN_REACH ||
      (reach == SELDOM_WITHIN_REACH && ANY_LANE(squared * (softening * softening) < 1))) {
    const Spline spline = spline_at(squared * inverse, inverse, softening);
    depth = mass * spline.inverse;
    force_factor = mass_over_cube(mass, spline.inverse) * spline.force_factor;
    depth *= spline.depth;
    if (unsoftened) depth = squared > (real)SOFTENING_FLOOR || softening < NO_SOFTENING ? depth : (lane)0;
  }
#else
  if (unsoftened) depth = squared > (real)SOFTENING_FLOOR ? depth : (lane)0;
#endif
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) sum[axis] = MULADD(force_factor, d[axis], sum[axis]);
  return depth;
}

// The same for both particles of a pair, with no potential. It adds the source's acceleration to
// reaction[0..2].
INLINE void mutual_p2p(const lane* d, lane mass, lane own_mass, lane softening, lane* sum, lane* reaction) {
#ifdef SPLINE
  const lane squared = softened_squares(d, (lane)SOFTENING_FLOOR);
#else
  const lane squared = softened_squares(d, softening);
#endif
  const lane inverse = LANE_INVERSE_ROOT(squared);
  lane factor = inverse * inverse * inverse;
#ifdef SPLINE
  if (ANY_LANE(squared * (softening * softening) < 1)) {
    const Spline spline = spline_at(squared * inverse, inverse, softening);
    factor = spline.inverse * spline.inverse * spline.inverse * spline.force_factor;
  }
#endif
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    sum[axis] = MULADD(factor * mass, d[axis], sum[axis]);
    reaction[axis] = MULADD(-(factor * own_mass), d[axis], reaction[axis]);
  }
}

// The interaction with a source of unit mass at the offset d and the relative velocity v.
typedef struct {
  lane force_factor;  // The acceleration is force_factor d.
  lane depth;         // Minus the potential.
  lane jerk_factor;   // The jerk is force_factor (v + jerk_factor (d.v) d).
} Pair;

// `softening` is the larger of the two particles' softening lengths, not prepared. With none, coincident
// particles exert no force.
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
  pair.force_factor =
      squared < reach * reach ? spline.force_factor * (scale * spline.inverse) : pair.force_factor;
  pair.depth = squared < reach * reach ? spline.depth * spline.inverse : pair.depth;
  pair.jerk_factor = squared < reach * reach ? spline.slope / spline.force_factor * scale : pair.jerk_factor;
#endif
  return pair;
}

// Adds one source's acceleration to force[0..2], minus its potential to force[3], and with JERKS its jerk to
// jerk[0..2]. `counts_in_depth` is 0 in a lane whose target is the source itself, and else 1.
static inline void add_pair(const lane* d, const lane* v, real mass, lane softening, lane counts_in_depth,
                            lane* force, lane* jerk) {
  const Pair pair = pair_at(MULADD(d[2], d[2], MULADD(d[1], d[1], d[0] * d[0])), softening);
  const lane force_factor = pair.force_factor * mass;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) force[axis] = MULADD(force_factor, d[axis], force[axis]);
  force[3] = MULADD(pair.depth * counts_in_depth, (lane)mass, force[3]);
#ifdef JERKS
  const lane radial_rate = pair.jerk_factor * MULADD(d[2], v[2], MULADD(d[1], v[1], d[0] * v[0]));
#pragma unroll
  for (int axis = 0; axis < 3; ++axis)
    jerk[axis] = MULADD(force_factor, MULADD(radial_rate, d[axis], v[axis]), jerk[axis]);
#endif
}
