// What a cell does with a source. Needs real.h, node.h, record.h and bands.h.

// A cell above the leaves opens no source that is smaller than this part of itself.
#define OPENING_RATIO 0.9F
// A clump has more particles than this, and is smaller than this part of a leaf.
#define CLUMP_SIZE 12
#define CLUMP_RATIO 0.3F
// Taking its bands too is quicker than its particles only if it has more than this.
#define BANDED_CLUMP_SIZE (CLUMP_SIZE + 8 * BANDS)

// Factors of the estimates below, tuned for speed at a given error on two galaxies.
#define KNOT_ERROR 2
#define INTERPOLATION_ERROR 1e-3F
// Leaving a source's bands out may take one of this many parts of the allowance.
#define NEGLECTED_PARTS 100

enum Verdict {
  FAR,     // Take the source's expansion.
  OPEN,    // Look at its children instead.
  NEAR,    // Leave it to the cells below; or, for a leaf, sum over its particles.
  INSIDE,  // Take its expansion at each of a leaf's particles.
  SKIP,
};

typedef struct {
  Point sphere;
  float4 softenings;  // Its range.
  uint begin;
  uint end;
  float allowance;  // The error that one source may cause in an acceleration.
} Target;

INLINE Target target_of(global const Node* nodes, global const float4* moments, uint node, float tolerance,
                        float softening_squared) {
  const uint4 span = nodes[node].span;
  const Target target = {sphere_of(nodes, moments, node), range_of(moments, node, softening_squared), span.x,
                         span.x + span.y, tolerance * nodes[node].bulk.z};
  return target;
}

typedef struct {
  float radius;
  float4 bulk;
  uint4 span;
  Softenings softenings;  // Of its pairs with the target.
} Source;

INLINE Source source_of(global const Node* nodes, global const float4* moments, uint node,
                        float4 target_softenings) {
  const Source source = {
      nodes[node].sphere.w, nodes[node].bulk, nodes[node].span,
      softenings_of_pairs(target_softenings, range_of(moments, node, target_softenings.x))};
  return source;
}

// The square of the length over which the kernel of every pair is smooth, for centres that are d apart.
INLINE float smooth_square(float3 d, Softenings softenings) {
#ifdef SPLINE
  const float reach_squared = softenings.least > SOFTENING_FLOOR ? 7.84F * softenings.least : SOFTENING_FLOOR;
  return max(MULADD(d.z, d.z, MULADD(d.y, d.y, d.x * d.x)), reach_squared);
#else
  return MULADD(d.z, d.z, MULADD(d.y, d.y, MULADD(d.x, d.x, softenings.least)));
#endif
}

INLINE float power_of(float base, int exponent) {
  float power = base;
#pragma unroll
  for (int n = 1; n < 6; ++n) power *= n < exponent ? base : 1;
  return power;
}

// What an expansion lacks beyond the terms above its order. Both are 0 for one softening of Plummer's.
typedef struct {
  float knots;  // The spline's fifth derivative jumps, at its centre, halfway and at its reach.
  float bands;  // How far the kernels of the pairs are from the typical one, relatively.
} Roughness;

// `radii` is the sum of the two nodes', and `inverse` that of the root of smooth_square().
INLINE Roughness roughness_of(Softenings softenings, float radii, float inverse) {
  Roughness roughness = {0, 0};
#if defined(SPLINE)
  // How far the nearest pairs may lie within the reach, as a part of the radii.
  const float reach = 2.8F * native_sqrt(softenings.most);
  const float within = clamp(1 + native_divide(reach * inverse - 1, radii * inverse), 0.0F, 1.0F);
  roughness.knots = KNOT_ERROR * within * within;
#ifdef MIXED
  roughness.bands = within * within * softenings.untypical *
                    min(2 * (1 - native_divide(softenings.least, softenings.most)), 1.0F);
#endif
#elif defined(MIXED)
  roughness.bands =
      softenings.untypical * min(2 * (softenings.most - softenings.least) * inverse * inverse, 1.0F);
#endif
  return roughness;
}

// The error of an expansion over this angle, as a part of the source's pull.
INLINE float truncation(float angle, Roughness roughness) {
  float error = power_of(angle, ORDER);
#ifdef SPLINE
  error += roughness.knots * power_of(angle, 4);
#endif
#ifdef MIXED
  error += roughness.bands * power_of(angle, BAND_ORDER);
#endif
  return error;
}

// Whether bands come near enough to the softenings that lie between theirs. That error does not shrink when a
// source is cut into pieces, so a source answers for all that its density would put as near as it is.
INLINE bool interpolates_well(float allowance, const Source* source, float radii, float inverse) {
#ifdef INTERPOLATED
  const Softenings softenings = source->softenings;
  if (softenings.least == softenings.most) return true;
#ifdef SPLINE
  if (1 > (radii + 2.8F * native_sqrt(softenings.most)) * inverse) return true;
#endif
  const float density = native_divide(source->bulk.x, source->radius * source->radius * source->radius);
  return INTERPOLATION_ERROR * density * softenings.most * inverse < allowance;
#else
  return true;
#endif
}

// An expansion is taken if it converges, and the first term that it lacks is within the allowance. Below the
// relative error safe_errors.x it is taken anyway, since a particle that feels no net force would allow
// nothing.
//
// The error that comes from the target's own size does not shrink when a source is cut into pieces: the
// pieces' errors add up. So a small source answers for the mass that its density would give it at the
// target's size, unless that error is below safe_errors.y, where all the sources together are harmless.
//
// A larger target, a wider range of softenings, a smaller allowance or a shorter distance never makes this
// true: let_selection.cl relies on that. `squared` is from smooth_square().
INLINE bool is_far(float radius, float allowance, const Source* source, float squared, float2 safe_errors) {
  const float inverse = inverse_root(squared);
  if (!((radius + source->radius) * inverse < 0.95F)) return false;
  const Roughness roughness = roughness_of(source->softenings, radius + source->radius, inverse);
  // The mean of the source's two radii bounds the fourth moment of its mass.
  const float angle = (radius + native_sqrt(source->radius * source->bulk.y)) * inverse;
  const float error = truncation(angle, roughness);
  const float own_error = truncation(radius * inverse, roughness);
  const float pull = source->bulk.x * inverse * inverse;
  const float allowed = allowance * (1 - angle) * (1 - angle);
  const float growth = native_divide(radius, source->radius);
  const bool fits_target =
      own_error < safe_errors.y || pull * own_error * (8 * growth * growth * growth) < allowed;
  return ((fits_target && pull * error < allowed) || error < safe_errors.x) &&
         interpolates_well(allowance, source, radius + source->radius, inverse);
}

// Whether an expansion that is taken needs its bands. Leaving them out errs the same way for every source, so
// each gets only a small part of the allowance.
INLINE bool needs_bands(float radius, float allowance, const Source* source, float squared) {
  const float inverse = inverse_root(squared);
  const Roughness roughness = roughness_of(source->softenings, radius + source->radius, inverse);
  return NEGLECTED_PARTS * roughness.bands * source->bulk.x * inverse * inverse > allowance;
}

INLINE bool overlap(const Target* target, uint4 span) {
  return span.x < target->end && target->begin < span.x + span.y;
}

// `apart` is between the centres.
INLINE enum Verdict judge(const Target* target, const Source* source, float3 apart, float2 safe_errors) {
  const float radius = target->sphere.at.w;
  const float squared = smooth_square(apart, source->softenings);
  if (source->bulk.x == 0 || (squared <= SOFTENING_FLOOR && source->softenings.most <= SOFTENING_FLOOR &&
                              radius + source->radius <= 4 * LEAST_RADIUS))
    return SKIP;

  const bool overlapping = overlap(target, source->span);
  if (!overlapping && is_far(radius, target->allowance, source, squared, safe_errors)) return FAR;
  // A source smaller than the cell waits for the cells below, whose size is the obstacle.
  if (target->end - target->begin > LEAF_SIZE)
    return is_leaf(source->span) || source->radius < OPENING_RATIO * radius ? NEAR : OPEN;
  return !is_leaf(source->span) ? OPEN : overlapping ? SKIP : NEAR;
}

// A sparse leaf can enclose a dense clump that none of its particles is near. No expansion about the leaf's
// centre converges there, so the clump's moments are taken at each particle instead.
INLINE bool may_be_inside(enum Verdict verdict, const Target* target, const Source* source) {
  return (verdict == OPEN || verdict == NEAR) && source->radius < CLUMP_RATIO * target->sphere.at.w &&
         source->span.y > CLUMP_SIZE && !overlap(target, source->span);
}

// `squared` is the smooth_square() of the nearest of the target's particles.
INLINE bool converges_at_particles(float allowance, const Source* source, float squared) {
  const float inverse = inverse_root(squared);
  const float angle = native_sqrt(source->radius * source->bulk.y) * inverse;
  const float error = truncation(angle, roughness_of(source->softenings, source->radius, inverse));
  return source->radius * inverse < 0.7F && interpolates_well(allowance, source, source->radius, inverse) &&
         (source->span.y > BANDED_CLUMP_SIZE || !needs_bands(0, allowance, source, squared)) &&
         10 * source->bulk.x * inverse * inverse * error < allowance * (1 - angle) * (1 - angle);
}
