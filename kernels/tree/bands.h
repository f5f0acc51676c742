// How expansions serve particles whose softenings differ, although a pair uses the larger of its two.
//
// The host chooses rising softenings e[0] to e[n], which are those of the particles if they have only a few.
// With K(e) the kernel, and [x] 1 if x holds and else 0, a pair with the softenings a and b feels
//
//   K(max(a, b)) = K(e[n]) + the sum over k from 1 to n of [a < e[k]] [b < e[k]] (K(e[k - 1]) - K(e[k]))
//
// Each term of that sum is a band: an ordinary interaction among the particles below e[k], with a kernel of
// its own. So every node has moments and locals for each band. A particle between two of the softenings
// counts in that band with a part of its weight.
//
// Bands are corrections, and stop at BAND_ORDER. The main expansion uses the softening that is typical of the
// two nodes, and band 0, in which every particle counts, holds the difference from there to K(e[n]).
//
// The host defines BANDED if the tree has bands. Harmonic expansions need none.
//
// All softenings here are squared. bands[k] holds e[k - 1] and e[k]. Both are infinite for band 0, and 0 for
// the spare bands that make BANDS a power of two.
//
// A node's range of softenings is a float4:
//   x  the largest e[k] that is at or below its least softening
//   y  the least e[k] that is at or above its largest
//   z  its typical softening, the mean by mass
//   w  about what fraction of its mass has a softening that is far from the typical one

// The weight, from 0 to 1, with which a particle counts in a band. `type` is that of the softening: float, or
// a vector of floats.
#define WEIGHT_IN_BAND(band, softening, type) \
  ((softening) >= (band).y   ? (type)0        \
   : (softening) <= (band).x ? (type)1        \
                             : ((band).y - (softening)) * (1 / ((band).y - (band).x)))

// The squared softenings of the pairs of particles between two nodes.
typedef struct {
  float least;
  float most;
  float typical;
  float untypical;  // The part of the source's mass that any one target may feel with another softening.
} SofteningBounds;

INLINE SofteningBounds pair_softening_bounds(float4 target, float4 source) {
  const float4 larger = max(target, source);
  // In a mixed target, the particles with the larger softenings raise what is typical.
  const SofteningBounds pairs = {larger.x, larger.y, larger.z + 0.35F * target.w * (larger.y - larger.z),
                                 target.y > larger.x ? 1 : source.w};
  return pairs;
}

// A node's range of softenings. Without MIXED, every node has the one softening that is passed in.
INLINE float4 range_of(global const float4* moments, uint node, float softening_squared) {
#ifdef MIXED
  return SOFTENING_RANGE(moments, node);
#else
  return (float4)((float3)softening_squared, 0);
#endif
}
