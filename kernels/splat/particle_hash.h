// Pseudo-random bits that depend only on a particle's input index and on a number for their purpose, so they
// are the same on every worker and in every frame.
static inline uint particle_hash(uint particle, uint purpose) {
  uint bits = (particle + 1) * 0x9e3779b1U + purpose * 0x85ebca6bU;
  bits = (bits ^ (bits >> 16)) * 0x7feb352dU;
  bits = (bits ^ (bits >> 15)) * 0x846ca68bU;
  return bits ^ (bits >> 16);
}

// The same bits as a uniform number in [0, 1).
static inline float chance(uint particle, uint purpose) {
  return (float)(particle_hash(particle, purpose) >> 8) * 0x1p-24F;
}
