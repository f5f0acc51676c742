// Morton order, found by comparing the bits of floating-point coordinates, as in Connor & Kumar (2010, IEEE
// Trans. Vis. Comput. Graph. 16, 599). Space is halved without end about the origin, so no bounding box is
// needed, and neither an escaper nor a tiny clump costs any resolution.
//
// A key holds the bits of a particle's three coordinates, and a fourth word that breaks ties: its input
// index, or its row. With EXTENDED, the coordinates are rounded towards 0, and a second quad has the next 32
// bits of each. compute/tree/morton_key.cpp must give the same keys and the same order on the host.

#ifdef EXTENDED
typedef uint8 Key;
#else
typedef uint4 Key;
#endif

// The key of one row of the position columns, with `last` as its fourth word.
static inline Key key_of(global const uint4* positions, global const uint4* residues, uint row, uint last) {
  // Minus zero would fall in another octant.
  const uint3 bits = select(positions[row].xyz, (uint3)0, positions[row].xyz == 0x80000000U);
#ifdef EXTENDED
  // `fine` is the residue, measured away from 0 in 2^-31 of the coordinate's last place. It is dropped where
  // it might be subnormal.
  const uint3 exponent = bits >> 23 & 0xff;
  const float3 outward = as_float3(residues[row].xyz ^ (bits & 0x80000000U));
  const float3 scaled = outward * as_float3((308 - exponent) << 23);
  const int3 fine = convert_int3(select((float3)0, clamp(scaled, -0x1p30F, 0x1p30F), exponent > 56));
  return (uint8)(bits + as_uint3(fine >> 31), last, as_uint3(fine) << 1, 0);
#else
  return (uint4)(bits, last);
#endif
}

// For each axis, the rank of the coarsest halving plane that lies between two keys, or 0 if there is none. A
// coarser plane has a higher rank, and at equal scales x comes before y, and y before z.
static inline uint4 plane_ranks(Key a, Key b) {
  const uint4 differing = a.s0123 ^ b.s0123;
  const uint4 exponent = max(max(a.s0123 & 0x7fffffffU, b.s0123 & 0x7fffffffU) >> 23, (uint4)1);
  const uint4 scale = select(exponent + min(31U - clz(differing), (uint4)23), (uint4)300, differing);
#ifdef EXTENDED
  const uint4 finer = a.s4567 ^ b.s4567;
  return select(select(scale + 32, exponent + 31U - clz(finer), differing == 0) * 4 + (uint4)(3, 2, 1, 0),
                (uint4)0, (differing | finer) == 0);
#else
  return select(scale * 4 + (uint4)(3, 2, 1, 0), (uint4)0, differing == 0);
#endif
}

// Whether key a comes before key b. Both must end in an input index.
static inline bool precedes(Key a, Key b) {
  const uint4 rank = plane_ranks(a, b);
  const uint coarsest = max(rank.x, max(rank.y, rank.z)) % 4;
#ifdef EXTENDED
  const int3 same = a.s012 == b.s012;
  a.s012 = select(a.s012, a.s456, same);
  b.s012 = select(b.s012, b.s456, same);
#endif
  const uint left = coarsest == 3 ? a.s0 : coarsest == 2 ? a.s1 : coarsest == 1 ? a.s2 : a.s3;
  const uint right = coarsest == 3 ? b.s0 : coarsest == 2 ? b.s1 : coarsest == 1 ? b.s2 : b.s3;
  return left < right;
}

// The same order, for keys that end in a row instead. `labels` gives the low word of each row's input
// index. Where even those are equal the rows decide, so that no two keys have one rank.
static inline bool row_precedes(Key a, Key b, global const uint2* labels) {
  bool coincide = a.s0 == b.s0 && a.s1 == b.s1 && a.s2 == b.s2;
#ifdef EXTENDED
  coincide = coincide && a.s4 == b.s4 && a.s5 == b.s5 && a.s6 == b.s6;
#endif
  return coincide ? upsample(labels[a.s3].x, a.s3) < upsample(labels[b.s3].x, b.s3) : precedes(a, b);
}

// The rank of the coarsest split between sorted keys i and j. Coincident particles are split by the bits of
// their places in the whole system's order, with ranks below those of all planes. `origin` is the place of
// key 0 in that order.
static inline uint split_rank(global const Key* keys, uint origin, uint i, uint j) {
  const uint4 rank = plane_ranks(keys[i], keys[j]);
  const uint coarsest = max(rank.x, max(rank.y, rank.z));
  return coarsest > 0 ? 32 + coarsest : 32 - clz((origin + i) ^ (origin + j));
}
