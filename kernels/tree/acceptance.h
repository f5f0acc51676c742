// The multipole acceptance criterion (MAC), which decides how a target cell interacts with a source node.
//
// The criterion controls the error, as in Dehnen (2014, Comput. Astrophys. Cosmol. 1, 1): an expansion is
// accepted if its estimated error is a small part of the least acceleration in the target. The estimate
// itself differs from his. It uses only the source's mass and two radii, not its higher moments, and has
// terms for the spline and for mixed softenings. There is no opening angle to set.
//
// Every decision depends only on the two nodes and the tolerance, so all workers decide alike. Include
// real.h, node.h, record.h and bands.h first.

// A cell above the leaves does not open a source whose radius is less than this fraction of its own.
#define OPENING_RATIO 0.9F
// A source is a clump, and so a candidate for M2P, if it has more than CLUMP_SIZE particles and its radius is
// less than CLUMP_RATIO times the target leaf's.
#define CLUMP_SIZE 48
#define CLUMP_RATIO 0.8F
// If a clump needs its bands, M2P is quicker than P2P only above this many particles.
#define BANDED_CLUMP_SIZE (CLUMP_SIZE + 8 * BANDS)

// These factors of the error estimates below were tuned for speed at a given error, on two galaxies.
#define KNOT_ERROR 2
#define INTERPOLATION_ERROR 1e-3F
// A source's bands may be left out if that costs under the allowed error divided by this.
#define NEGLECTED_PARTS 100

enum Interaction {
  M2L,   // Add the source's multipole expansion to the target's local expansion.
  OPEN,  // Test the source's children instead.
  P2P,   // Sum over the source's particles, for each particle of the target leaf.
  M2P,   // Evaluate the source's multipole expansion at each particle of the target leaf.
  SKIP,  // The source has no effect, or is the target leaf itself.
  // A cell above the leaves puts the source on its interaction list, for the cells below it. Only leaves do
  // P2P, so the two share a value and a queue.
  DEFER = P2P,
};

typedef struct {
  Point sphere;
  float4 softenings;  // The range of its particles' softenings, as in bands.h.
  uint begin;         // Its particles have the places [begin, end) in the whole system's Morton order.
  uint end;
  float allowed_error;  // The error that one source may cause in an acceleration.
} Target;

INLINE Target target_of(global const Node* nodes, global const float4* moments, uint node, float tolerance,
                        float softening_squared) {
  const uint4 span = nodes[node].span;
  const Target target = {sphere_of(nodes, moments, node), range_of(moments, node, softening_squared), span.x,
                         span.x + span.y, tolerance * nodes[node].properties.z};
  return target;
}

typedef struct {
  float radius;
  float4 properties;
  uint4 span;
  SofteningBounds softenings;  // These bound the softenings of its pairs with the target.
  uint image;                  // The IMAGE_BITS of its entry.
} Source;

INLINE Source source_of(global const Node* nodes, global const float4* moments, uint entry,
                        float4 target_softenings) {
  const uint node = NODE_OF(entry);
  const Source source = {
      nodes[node].sphere.w, nodes[node].properties, nodes[node].span,
      pair_softening_bounds(target_softenings, range_of(moments, node, target_softenings.x)),
      entry & IMAGE_BITS};
  return source;
}

// The square of the length over which the softened kernel of every pair is smooth, for centres that are d
// apart. It stands for the squared distance in all estimates of error.
INLINE float smooth_length_squared(float3 d, SofteningBounds softenings) {
#if defined(HARMONIC)
  return MULADD(d.z, d.z, MULADD(d.y, d.y, MULADD(d.x, d.x, SOFTENING_FLOOR)));
#elif defined(SPLINE)
  const float reach_squared = softenings.least > SOFTENING_FLOOR ? 7.84F * softenings.least : SOFTENING_FLOOR;
  return max(MULADD(d.z, d.z, MULADD(d.y, d.y, d.x * d.x)), reach_squared);
#else
  return MULADD(d.z, d.z, MULADD(d.y, d.y, MULADD(d.x, d.x, softenings.least)));
#endif
}

INLINE float power_of(float base, int exponent) {
  float power = base;
#pragma unroll
  for (int n = 1; n < 7; ++n) power = n < exponent ? power * base : power;
  return power;
}

// The errors of an expansion that come from the softened kernel, beside those of its truncation. Both are 0
// for Plummer's kernel with a single softening.
typedef struct {
  float knots;  // The spline's fifth derivative jumps at its centre, halfway out and at its reach.
  float bands;  // The relative difference between the kernels of the pairs and the typical one.
} KernelErrors;

// `radii` is the sum of the two nodes' radii, and `inverse` is 1 / sqrt(smooth_length_squared()).
INLINE KernelErrors kernel_errors_of(SofteningBounds softenings, float radii, float inverse) {
  KernelErrors kernel_errors = {0, 0};
#if defined(HARMONIC)
  // No pair lies within the reach.
#elif defined(SPLINE)
  // How far the nearest pairs may lie within the reach, as a part of the radii.
  const float reach = 2.8F * native_sqrt(softenings.most);
  const float within = clamp(1 + native_divide(reach * inverse - 1, radii * inverse), 0.0F, 1.0F);
  kernel_errors.knots = KNOT_ERROR * within * within;
#ifdef BANDED
  kernel_errors.bands = within * within * softenings.untypical *
                        min(2 * (1 - native_divide(softenings.least, softenings.most)), 1.0F);
#endif
#elif defined(MIXED)
  kernel_errors.bands =
      softenings.untypical * min(2 * (softenings.most - softenings.least) * inverse * inverse, 1.0F);
#endif
  return kernel_errors;
}

// The error of an expansion over this opening angle, as a fraction of the acceleration from the source.
INLINE float truncation_error(float angle, KernelErrors kernel_errors) {
  float error = power_of(angle, ORDER);
#if defined(SPLINE) && !defined(HARMONIC)
  error += kernel_errors.knots * power_of(angle, 4);
#endif
#ifdef BANDED
  error += kernel_errors.bands * power_of(angle, BAND_ORDER);
#endif
  return error;
}

// Whether the bands represent well enough the softenings that lie between their bounds. That error does not
// shrink when a source is opened, so the estimate uses all the mass that the source's density would put at
// its distance.
INLINE bool interpolates_well(float allowed_error, const Source* source, float radii, float inverse) {
#if defined(INTERPOLATED) && defined(BANDED)
  const SofteningBounds softenings = source->softenings;
  if (softenings.least == softenings.most) return true;
#ifdef SPLINE
  if (1 > (radii + 2.8F * native_sqrt(softenings.most)) * inverse) return true;
#endif
  const float density = native_divide(source->properties.x, source->radius * source->radius * source->radius);
  return INTERPOLATION_ERROR * density * softenings.most * inverse < allowed_error;
#else
  return true;
#endif
}

// Whether an expansion can stand for the force of every pair. `radii` and `inverse` are as for
// kernel_errors_of().
INLINE bool expansion_applies(const Source* source, float radii, float inverse) {
#ifdef HARMONIC
  return (radii + 2.8F * native_sqrt(source->softenings.most)) * inverse < 1;
#else
  return true;
#endif
}

// The criterion for M2L. An expansion is accepted if it converges, and the first term that it lacks is within
// the allowed error. Below the relative error error_limits.x it is accepted anyway, since a particle that
// feels no net force would allow no error at all.
//
// The error that comes from the target's own size does not shrink when a source is opened: the children's
// errors add up. So a small source is charged with the mass that its density would give it at the target's
// size, unless that relative error is below error_limits.y, where all the sources together are harmless.
//
// Calibration loosens the tolerance because the errors of many sources partly cancel. That does not help a
// target in the outskirts, whose acceleration comes from a few. So a source that gives a large share of it is
// allowed less error. error_limits.z turns its acceleration over the allowed error into a multiple of that
// share.
//
// A larger target, a wider range of softenings, a smaller allowed error or a shorter distance never turns the
// result from false to true. let_selection.cl relies on that. `radius` is the target's, and `squared` is from
// smooth_length_squared().
INLINE bool accepts_m2l(float radius, float allowed_error, const Source* source, float squared,
                        float4 error_limits) {
  const float inverse = inverse_root(squared);
  if (!((radius + source->radius) * inverse < 0.95F) ||
      !expansion_applies(source, radius + source->radius, inverse))
    return false;
#ifdef ONE_SOURCE_AT_A_TIME
  // The estimates below would accept it too, in a rough walk.
  if (allowed_error == INFINITY) return true;
#endif
  const KernelErrors kernel_errors = kernel_errors_of(source->softenings, radius + source->radius, inverse);
  // The geometric mean of the source's bounding and rms radii bounds the fourth moment of its mass.
  const float angle = (radius + native_sqrt(source->radius * source->properties.y)) * inverse;
  const float error = truncation_error(angle, kernel_errors);
  const float own_error = truncation_error(radius * inverse, kernel_errors);
  const float acceleration = source->properties.x * inverse * inverse;
  const float allowed = allowed_error * (1 - angle) * (1 - angle);
  const float growth = native_divide(radius, source->radius);
  const bool fits_target =
      own_error < error_limits.y || acceleration * own_error * (8 * growth * growth * growth) < allowed;
  const float dominance = error_limits.z * native_divide(acceleration, allowed_error);
  return ((fits_target && acceleration * error * MULADD(dominance, dominance, 1.0F) < allowed) ||
          error < error_limits.x) &&
         interpolates_well(allowed_error, source, radius + source->radius, inverse);
}

// Whether an accepted expansion needs its bands. Leaving them out errs in the same direction for every
// source, so each gets only a small part of the allowed error.
INLINE bool needs_bands(float radius, float allowed_error, const Source* source, float squared) {
  const float inverse = inverse_root(squared);
  const KernelErrors kernel_errors = kernel_errors_of(source->softenings, radius + source->radius, inverse);
  return NEGLECTED_PARTS * kernel_errors.bands * source->properties.x * inverse * inverse > allowed_error;
}

// With && in place of &, NVIDIA's compiler branches here, which slows the walk.
INLINE bool overlap(const Target* target, const Source* source) {
  const uint4 span = source->span;
  return (source->image == 0) & (span.x < target->end) & (target->begin < span.x + span.y);
}

// Applies the MAC to a target and a source whose centres are `apart`. It never returns M2P: a leaf tries that
// afterwards, with is_m2p_candidate() and accepts_m2p().
INLINE enum Interaction evaluate_mac(const Target* target, const Source* source, float3 apart,
                                     float4 error_limits) {
  const float radius = target->sphere.at.w;
  const float squared = smooth_length_squared(apart, source->softenings);
  if (source->properties.x == 0 ||
      (squared <= SOFTENING_FLOOR && source->softenings.most <= SOFTENING_FLOOR &&
       radius + source->radius <= 4 * LEAST_RADIUS))
    return SKIP;

  const bool overlapping = overlap(target, source);
  if (!overlapping && accepts_m2l(radius, target->allowed_error, source, squared, error_limits)) return M2L;
  // Opening a source that is smaller than the cell would gain little, since the cell's size causes the error.
  if (target->end - target->begin > LEAF_SIZE)
    return is_leaf(source->span) || source->radius < OPENING_RATIO * radius ? DEFER : OPEN;
  return !is_leaf(source->span) ? OPEN : overlapping ? SKIP : P2P;
}

// A sparse leaf can enclose a dense clump that none of its particles is near. No local expansion about the
// leaf's centre converges there, so the clump's multipoles are evaluated at each particle instead.
INLINE bool is_m2p_candidate(enum Interaction interaction, const Target* target, const Source* source) {
  return (interaction == OPEN || interaction == P2P) && source->radius < CLUMP_RATIO * target->sphere.at.w &&
         source->span.y > CLUMP_SIZE && !overlap(target, source);
}

// The criterion for M2P. `squared` is the smooth_length_squared() to the nearest of the target's particles.
INLINE bool accepts_m2p(float allowed_error, const Source* source, float squared) {
  const float inverse = inverse_root(squared);
  const float angle = native_sqrt(source->radius * source->properties.y) * inverse;
  const float error = truncation_error(angle, kernel_errors_of(source->softenings, source->radius, inverse));
  return source->radius * inverse < 0.7F && expansion_applies(source, source->radius, inverse) &&
         interpolates_well(allowed_error, source, source->radius, inverse) &&
         (source->span.y > BANDED_CLUMP_SIZE || !needs_bands(0, allowed_error, source, squared)) &&
         10 * source->properties.x * inverse * inverse * error < allowed_error * (1 - angle) * (1 - angle);
}
