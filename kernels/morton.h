// Morton order on the bits of floats. A key is a particle's three coordinates, as bits, and its input index.
// compute/domain/morton_key.cpp is the host's twin.
//
// Space is halved without end about the origin, so no bounding box is needed, and neither an escaper nor a
// tiny clump costs any resolution.

static inline uint4 key_of(uint4 position, uint last) {
  // Minus zero would fall in another octant.
  return (uint4)(select(position.xyz, (uint3)0, position.xyz == 0x80000000U), last);
}

// Ranks, for each axis, the coarsest plane of the halving that lies between two keys; 0 if there is none.
static inline uint4 plane_ranks(uint4 a, uint4 b) {
  const uint4 differing = a ^ b;
  const uint4 exponent = max(max(a & 0x7fffffffU, b & 0x7fffffffU) >> 23, (uint4)1);
  const uint4 scale = select(exponent + min(31U - clz(differing), (uint4)23), (uint4)300, differing);
  return select(scale * 4 + (uint4)(3, 2, 1, 0), (uint4)0, differing == 0);
}

static inline bool precedes(uint4 a, uint4 b) {
  const uint4 rank = plane_ranks(a, b);
  const uint coarsest = max(rank.x, max(rank.y, rank.z)) % 4;
  const uint left = coarsest == 3 ? a.x : coarsest == 2 ? a.y : coarsest == 1 ? a.z : a.w;
  const uint right = coarsest == 3 ? b.x : coarsest == 2 ? b.y : coarsest == 1 ? b.z : b.w;
  return left < right;
}

// The same order, for keys that end in a row of the state instead.
static inline bool row_precedes(uint4 a, uint4 b, global const uint2* labels) {
  if (a.x == b.x && a.y == b.y && a.z == b.z) return labels[a.w].x < labels[b.w].x;
  return precedes(a, b);
}

// How coarse a split separates two of the sorted keys. Coincident particles are split by the bits of their
// places in the whole system, below every plane. Key 0 has place `origin`.
static inline uint split_rank(global const uint4* keys, uint origin, uint i, uint j) {
  const uint4 rank = plane_ranks(keys[i], keys[j]);
  const uint coarsest = max(rank.x, max(rank.y, rank.z));
  return coarsest > 0 ? 32 + coarsest : 32 - clz((origin + i) ^ (origin + j));
}
