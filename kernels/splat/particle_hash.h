// Bits that depend only on the particle and the purpose.
static inline uint lot(uint particle, uint purpose) {
  uint bits = (particle + 1) * 0x9e3779b1U + purpose * 0x85ebca6bU;
  bits = (bits ^ (bits >> 16)) * 0x7feb352dU;
  bits = (bits ^ (bits >> 15)) * 0x846ca68bU;
  return bits ^ (bits >> 16);
}

static inline float chance(uint particle, uint purpose) {
  return (float)(lot(particle, purpose) >> 8) * 0x1p-24F;
}
