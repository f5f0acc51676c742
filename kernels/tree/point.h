// The tree's copy of the particles, in Morton order. Include real.h and extended.h first.
//
// A particle takes PARTICLE_QUADS quads. The first holds its position and mass. With MIXED or EXTENDED, a
// second holds the residue of its position and the square of its softening.

// A particle with its mass in w, or a node's sphere with its radius there.
typedef struct {
  float4 at;
  float4 residue;  // For a particle, w is its squared softening.
} Point;

INLINE Point particle_at(global const float4* particles, uint index) {
  global const float4* own = particles + (size_t)index * PARTICLE_QUADS;
  const Point particle = {own[0], PARTICLE_QUADS > 1 ? own[PARTICLE_QUADS - 1] : (float4)0};
  return particle;
}

INLINE float3 separation(Point to, Point from) {
  return SEPARATION(to.at.xyz, to.residue.xyz, from.at.xyz, from.residue.xyz);
}
