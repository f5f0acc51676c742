// What a cell does with a source. Needs real.h, node.h, ORDER and INLINE.

// A cell above the leaves opens no source that is smaller than this part of itself.
#define OPENING_RATIO 0.9F
// A clump has more particles than this, and is smaller than this part of a leaf.
#define CLUMP_SIZE 12
#define CLUMP_RATIO 0.3F

enum Verdict {
  FAR,     // Take the source's expansion.
  OPEN,    // Look at its children instead.
  NEAR,    // Leave it to the cells below; or, for a leaf, sum over its particles.
  INSIDE,  // Take its expansion at each of a leaf's particles.
  SKIP,
};

// The softening between two groups of particles. Without PAIRWISE, it has no doubt.
typedef struct {
  float squared;  // That of Plummer's kernel, for an expansion.
  // With SPLINE, the distance from which every pair is Newtonian. Otherwise, how far any pair's squared
  // softening may be from that.
  float doubt;
} Blur;

// From the least and the largest softening of any pair.
INLINE Blur blur_within(float2 range) {
#ifdef SPLINE
  const Blur blur = {SOFTENING_FLOOR, 2.8F * range.y};
#else
  const float2 squares = range * range;
  const Blur blur = {fmax((squares.x + squares.y) / 2, SOFTENING_FLOOR), (squares.y - squares.x) / 2};
#endif
  return blur;
}

// Whether an expansion's kernel is near enough to that of every pair. `reach` is the sum of the two radii,
// and `inverse` that of the softened distance between the centres, which is longer.
INLINE bool settles_doubt(float doubt, float reach, float inverse, float mass, float allowance,
                          float harmless) {
#if defined(SPLINE)
  return (reach + doubt) * inverse < 1;
#elif defined(PAIRWISE)
  const float closeness = inverse / (1 - reach * inverse);
  const float error = 1.5F * doubt * closeness * closeness;
  return error <= harmless || (error < 0.1F && error * mass * inverse * inverse < allowance);
#else
  return true;
#endif
}

typedef struct {
  float4 sphere;
  uint begin;
  uint end;
  float allowance;  // The error that one source may cause in an acceleration.
} Target;

INLINE Target target_of(global const Node* node, float tolerance) {
  const Target target = {node->sphere, node->span.x, node->span.x + node->span.y, tolerance * node->bulk.z};
  return target;
}

INLINE float softened_square(float3 d, float softening_squared) {
  return MULADD(d.z, d.z, MULADD(d.y, d.y, MULADD(d.x, d.x, softening_squared)));
}

INLINE float to_the_order(float angle) {
  float power = angle;
#pragma unroll
  for (int n = 1; n < ORDER; ++n) power *= angle;
  return power;
}

// An expansion is taken if it converges, and the first term that it lacks is within the allowance. Below
// safe_angles.x it is taken anyway, since a particle that feels no net force would allow nothing.
//
// The error that comes from the target's own size does not shrink when a source is cut into pieces: the
// pieces' errors add up. So a small source answers for the mass that its density would give it at the
// target's size, unless the target subtends less than safe_angles.y, where all the sources together are
// harmless.
//
// A larger target or doubt, a smaller allowance or a shorter distance never makes this true: essentials.cl
// relies on that. `inverse` is that of the softened distance between the centres.
INLINE bool is_far(float radius, float allowance, float4 sphere, float4 bulk, float inverse,
                   float2 safe_angles, float doubt) {
  if (!((radius + sphere.w) * inverse < 0.95F)) return false;
  if (!settles_doubt(doubt, radius + sphere.w, inverse, bulk.x, allowance, to_the_order(safe_angles.x)))
    return false;
  // The mean of the source's two radii bounds the fourth moment of its mass.
  const float angle = (radius + native_sqrt(sphere.w * bulk.y)) * inverse;
  const float own_angle = radius * inverse;
  const float pull = bulk.x * inverse * inverse;
  const float allowed = allowance * (1 - angle) * (1 - angle);
  const float growth = native_divide(radius, sphere.w);
  const bool fits_target =
      own_angle < safe_angles.y || pull * to_the_order(own_angle) * (8 * growth * growth * growth) < allowed;
  return (fits_target && pull * to_the_order(angle) < allowed) || angle < safe_angles.x;
}

INLINE bool overlap(Target target, uint4 span) {
  return span.x < target.end && target.begin < span.x + span.y;
}

INLINE enum Verdict judge(Target target, float4 sphere, float4 bulk, uint4 span, Blur blur,
                          float2 safe_angles) {
  const float squared = softened_square(target.sphere.xyz - sphere.xyz, blur.squared);
  const float reach = target.sphere.w + sphere.w;
  if (bulk.x == 0 || (squared <= SOFTENING_FLOOR && blur.doubt == 0 && reach <= 4 * LEAST_RADIUS))
    return SKIP;

  const bool overlapping = overlap(target, span);
  if (!overlapping &&
      is_far(target.sphere.w, target.allowance, sphere, bulk, inverse_root(squared), safe_angles, blur.doubt))
    return FAR;
  // A source smaller than the cell waits for the cells below, whose size is the obstacle.
  if (target.end - target.begin > LEAF_SIZE)
    return is_leaf(span) || sphere.w < OPENING_RATIO * target.sphere.w ? NEAR : OPEN;
  return !is_leaf(span) ? OPEN : overlapping ? SKIP : NEAR;
}

// A sparse leaf can enclose a dense clump that none of its particles is near. No expansion about the leaf's
// centre converges there, so the clump's moments are taken at each particle instead.
INLINE bool may_be_inside(enum Verdict verdict, Target target, float4 sphere, uint4 span) {
  return (verdict == OPEN || verdict == NEAR) && sphere.w < CLUMP_RATIO * target.sphere.w &&
         span.y > CLUMP_SIZE && !overlap(target, span);
}

// `squared` is the softened distance to the nearest of the target's particles.
INLINE bool converges_at_particles(float allowance, float4 sphere, float4 bulk, float squared, float doubt) {
  const float inverse = inverse_root(squared);
  const float angle = native_sqrt(sphere.w * bulk.y) * inverse;
  return sphere.w * inverse < 0.7F && settles_doubt(doubt, sphere.w, inverse, bulk.x, allowance, 0) &&
         10 * bulk.x * inverse * inverse * to_the_order(angle) < allowance * (1 - angle) * (1 - angle);
}
