// The tree's particles. Needs real.h and extended.h.
//
// A particle is PARTICLE_QUADS quads: its position and mass; then, with MIXED or EXTENDED, the residue of its
// position and the square of its softening.

// A particle with its mass in w, or a node's sphere with its radius there.
typedef struct {
  float4 at;
  float4 residue;  // A particle's w is its softening.
} Point;

INLINE Point particle_at(global const float4* particles, uint index) {
  global const float4* own = particles + (size_t)index * PARTICLE_QUADS;
  const Point particle = {own[0], PARTICLE_QUADS > 1 ? own[PARTICLE_QUADS - 1] : (float4)0};
  return particle;
}

INLINE float3 separation(Point to, Point from) {
  return SEPARATION(to.at.xyz, to.residue.xyz, from.at.xyz, from.residue.xyz);
}
