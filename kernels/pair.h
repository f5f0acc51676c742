// The law between two particles, for any softening. Needs constants.h and real.h. The includer defines
// `lane`, which is a real or a vector of them, and LANE_INVERSE_ROOT. The host may define SPLINE.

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
  const lane reach = softening * (real)14 / (real)5;
  // A scalar's true is 1, and a vector's is -1. any() reads the sign.
  if (!any(0 - ((squared < reach * reach) & 1))) return pair;
  const lane scale = (real)1 / reach;
  const lane u = squared * root * scale;
  const lane over = reach * root;
  const lane cube = over * over * over;
#define PART(n) ((real)(n) / 15)
  const lane pull = u < (real)0.5F
                        ? PART(160) + u * u * ((real)32 * u - PART(576))
                        : PART(320) + u * (u * (PART(576) - PART(160) * u) - (real)48) - PART(1) * cube;
  const lane depth =
      u < (real)0.5F
          ? PART(42) - u * u * (PART(80) + u * u * (PART(96) * u - PART(144)))
          : PART(48) - PART(1) * over - u * u * (PART(160) + u * (u * (PART(144) - PART(32) * u) - (real)16));
  const lane slope = u < (real)0.5F ? (real)96 * u - PART(1152)
                                    : PART(1152) - (real)32 * u + over * (PART(3) * cube * over - (real)48);
#undef PART
  pair.pull = squared < reach * reach ? pull * (scale * scale * scale) : pair.pull;
  pair.depth = squared < reach * reach ? depth * scale : pair.depth;
  pair.bend = squared < reach * reach ? slope / pull * (scale * scale) : pair.bend;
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
