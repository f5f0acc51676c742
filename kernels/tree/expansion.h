// The operators of the fast multipole method, on Cartesian Taylor expansions of total order ORDER, as in
// Dehnen (2002, J. Comput. Phys. 179, 27). The softened kernel itself is expanded. It is not harmonic, so the
// tensors keep their traces. Unlike his, an interaction here is not mutual: it updates only the target.
//
// For a multi-index n, let v^[n] = v^n / n!. Every term is scaled by its node's radius s, so that no power of
// a length can leave fp32's range. The multipole expansion (the moments) M and the local expansion (the
// locals) K are:
//   M[n] = sum of m (-(x - centre) / s)^[n]
//   minus the potential at x = K[0] + s * sum over n > 0 of K[n] ((x - centre) / s)^[n]
//
// With HARMONIC, expansions serve only where the force is Newtonian. Laplace's equation then makes a second
// derivative along z minus the sum of those along x and y, so only the terms up to the first power of z are
// kept, as in Coles & Bieri (2020, Comput. Phys. Commun. 251, 107081). A product of two terms may have the
// second power. Such terms follow the others, up to WIDE_TERMS. At order 7 that takes less work than order 6
// does with its traces.
//
// The includer defines `lane`: float, or a vector of floats for several expansions at once. The host supplies
// the tables of compute/tree/expansion_tables.hpp. An `order` is ORDER or BAND_ORDER, and the compiler drops
// the terms beyond it. Include real.h and record.h first.

INLINE void powers_of(lane base, lane first, lane* powers) {
  powers[0] = first;
#pragma unroll
  for (int n = 1; n <= ORDER; ++n) powers[n] = powers[n - 1] * base;
}

// Sets out[n] to factor * v^[n], for each multi-index n up to the order.
INLINE void monomials(const lane* v, lane factor, int order, lane* out) {
  out[0] = factor;
#ifdef HARMONIC
#define STEP(n, degree, axis, sign, lower, first)           \
  out[n] = first ? out[lower] * (v[axis] * (sign / degree)) \
                 : MULADD(out[lower], v[axis] * (sign / degree), out[n]);
  EACH_FACTOR(STEP)
#else
#define STEP(n, degree, axis, power, once, twice) \
  if (degree <= order) out[n] = out[once] * (v[axis] * (1.0F / power));
  EACH_TERM(STEP)
#endif
#undef STEP
}

// Fills in the derivatives from TERMS to WIDE_TERMS, up to an order.
INLINE void widen(int order, lane* terms) {
#define STEP(n, degree, along_x, along_y) \
  if (degree <= order) terms[n] = -terms[along_x] - terms[along_y];
  EACH_WIDE_TERM(STEP)
#undef STEP
}

// Multiplies each term but the first by scales[its degree - lag].
INLINE void scale_terms(const lane* scales, int lag, int order, lane* terms) {
#define STEP(n, degree, axis, power, once, twice) \
  if (degree <= order) terms[n] *= scales[degree - lag];
  EACH_TERM(STEP)
#undef STEP
}

// Runs STEP(i, j, sum) for each two terms whose product is within the order.
#define EACH_PAIR_UP_TO(order) \
  if (order == ORDER) {        \
    EACH_PAIR(STEP)            \
  } else {                     \
    EACH_BAND_PAIR(STEP)       \
  }

// M2M: adds a child's moments, which it overwrites, to its parent's. `offset` is from the child's centre to
// the parent's, and `ratio` is the child's radius, both in units of the parent's radius.
INLINE void m2m(lane* child, const lane* offset, lane ratio, int order, lane* parent) {
  lane scales[ORDER + 1];
  lane shift[TERMS];
  powers_of(ratio, 1, scales);
  monomials(offset, 1, order, shift);
  scale_terms(scales, 0, order, child);
  lane wide[WIDE_TERMS] = {0};
#define TOTAL(n) (n < TERMS ? parent : wide)[n]
#define STEP(i, j, sum) TOTAL(sum) = MULADD(child[i], shift[j], TOTAL(sum));
  EACH_PAIR_UP_TO(order)
#undef STEP
#undef TOTAL
#define STEP(n, degree, along_x, along_y) parent[along_x] -= wide[n], parent[along_y] -= wide[n];
  EACH_WIDE_TERM(STEP)
#undef STEP
}

// Finds the Cartesian derivatives of a kernel from the radial ones of radial.h, by the recurrence of
// McMurchie & Davidson (1978, J. Comput. Phys. 26, 218). After round m, `out` holds the derivatives of
// radials[m].
INLINE void derivatives(const lane* unit, const lane* radials, int order, lane* out) {
#define STEP(n, degree, axis, power, once, twice)                                                            \
  if (degree <= order - m) {                                                                                 \
    out[n] =                                                                                                 \
        power > 1 ? MULADD(unit[axis], out[once], out[twice] * (float)(power - 1)) : unit[axis] * out[once]; \
  }
#pragma unroll
  for (int m = ORDER; m >= 0; --m) {
    EACH_TERM_DESCENDING(STEP)
    if (m <= order) out[0] = radials[m];
  }
#undef STEP
  widen(order, out);
}

// Loads one expansion, whose quads are `stride` apart, into every lane.
INLINE void load_expansion(global const float4* first, uint stride, int order, lane* out) {
#pragma unroll
  for (int q = 0; q < QUADS; ++q) {
    if (4 * q >= TERMS_UP_TO(order)) continue;
    const float4 four = first[q * stride];
    out[4 * q] = four.x;
    out[4 * q + 1] = four.y;
    out[4 * q + 2] = four.z;
    out[4 * q + 3] = four.w;
  }
}

// The distance in a record between the quads of the main expansion, or of a band's.
#define STRIDE_OF(order) ((order) == ORDER ? 1 : BANDS)

// The geometry of one M2L. The source's field is multiplied by the weight.
typedef struct {
  lane apart[3];  // The offset from the source's centre to the target's.
  lane source_radius;
  lane target_radius;
  lane weight;
} Geometry;

#ifndef M2L_IN_PASSES
// A source's moments, in the form that m2l() takes.
typedef lane* Moments;

// Readies an expansion of a record for m2l(). `room` holds 4 * QUADS terms.
INLINE Moments fetch_moments(global const float4* first, int order, lane* room) {
  load_expansion(first, STRIDE_OF(order), order, room);
  return room;
}

// M2L: adds the field of a source's moments, which it overwrites, to a target's locals. `inverse` is 1 over
// the unit of length in which `radials` were computed.
INLINE void m2l(Moments moments, const Geometry* geometry, lane inverse, const lane* radials, int order,
                lane* locals) {
  const lane unit[3] = {geometry->apart[0] * inverse, geometry->apart[1] * inverse,
                        geometry->apart[2] * inverse};
  const lane weighted = inverse * geometry->weight;
  lane slopes[WIDE_TERMS];
  lane source_scales[ORDER + 1];
  lane target_scales[ORDER + 1];
  lane field[TERMS];
  derivatives(unit, radials, order, slopes);
  powers_of(geometry->source_radius * inverse, 1, source_scales);
  powers_of(geometry->target_radius * inverse, weighted * inverse, target_scales);
  scale_terms(source_scales, 0, order, moments);
#define STEP(i, j, sum) \
  field[i] = j == 0 ? moments[0] * slopes[sum] : MULADD(moments[j], slopes[sum], field[i]);
  EACH_PAIR_UP_TO(order)
#undef STEP
  locals[0] = MULADD(field[0], weighted, locals[0]);
#define STEP(n, degree, axis, power, once, twice) \
  if (degree <= order) locals[n] = MULADD(field[n], target_scales[degree - 1], locals[n]);
  EACH_TERM(STEP)
#undef STEP
}
#else
// With M2L_IN_PASSES, M2L holds no whole expansion but the locals. It makes one pass for the derivatives up
// to the third degree, and one for each higher degree. Each pass reads the moments that it needs from memory,
// so at order 5 it takes twice the loads and a tenth more arithmetic. `lane` must be float.
typedef global const float4* Moments;

INLINE Moments fetch_moments(global const float4* first, int order, lane* room) {
  return first;
}

#define PAST(n, degree) ((n) >= TERMS_UP_TO(degree))
#define DEGREE_OF(n) \
  (PAST(n, 0) + PAST(n, 1) + PAST(n, 2) + PAST(n, 3) + PAST(n, 4) + PAST(n, 5) + PAST(n, 6))

// Adds the part of M2L that has the derivatives of the degrees from `lowest` to `highest`. Given the degree
// of the derivative, a moment reaches the locals of only one degree, so it takes both nodes' scales at once.
INLINE void m2l_pass(Moments first, const Geometry* geometry, lane inverse, const lane* radials, int order,
                     int lowest, int highest, lane* locals) {
  const lane unit[3] = {geometry->apart[0] * inverse, geometry->apart[1] * inverse,
                        geometry->apart[2] * inverse};
  lane slopes[WIDE_TERMS];
  lane moments[4 * QUADS];
  lane source_scales[ORDER + 1];
  lane target_scales[ORDER + 2] = {inverse * geometry->weight};
  derivatives(unit, radials, highest, slopes);
  powers_of(geometry->source_radius * inverse, 1, source_scales);
  powers_of(geometry->target_radius * inverse, target_scales[0] * inverse, target_scales + 1);
  load_expansion(first, STRIDE_OF(order), highest, moments);
#define STEP(j, i, sum)                                                                  \
  if (DEGREE_OF(i) + DEGREE_OF(j) >= lowest && DEGREE_OF(i) + DEGREE_OF(j) <= highest) { \
    const lane scale = source_scales[DEGREE_OF(j)] * target_scales[DEGREE_OF(i)];        \
    locals[i] = MULADD(moments[j] * scale, slopes[sum], locals[i]);                      \
  }
  EACH_PAIR(STEP)
#undef STEP
}

INLINE void m2l(Moments moments, const Geometry* geometry, lane inverse, const lane* radials, int order,
                lane* locals) {
  // The conditions skip only terms that are 0 or far below rounding. Their purpose is to give each pass a
  // branch of its own, or the compiler would keep what one pass has read and computed for the next.
  const lane angle = (geometry->source_radius + geometry->target_radius) * inverse;
#define PASS(lowest, highest) m2l_pass(moments, geometry, inverse, radials, order, lowest, highest, locals)
#ifdef PARKED_SUMS
  // The caller has no registers for the locals of the highest degree, so they are made last.
  if (inverse * geometry->weight != 0) PASS(0, 3);
  if (order > 4 && angle > 0x1p-50F) PASS(4, 4);
  if (order > 5 && angle > 0x1p-40F) PASS(5, 5);
  if (order > 6 && angle > 0x1p-30F) PASS(6, 6);
  if (order > 3) PASS(order, order);
#else
  if (order >= 7 && angle > 0x1p-25F) PASS(7, 7);
  if (order >= 6 && angle > 0x1p-30F) PASS(6, 6);
  if (order >= 5 && angle > 0x1p-40F) PASS(5, 5);
  if (order >= 4 && angle > 0x1p-50F) PASS(4, 4);
  PASS(0, 3);
#endif
#undef PASS
}
#endif

// L2L: shifts the locals of a node of this `radius` to a point `offset` radii away, and scales them for a
// node `ratio` times as large. out[1] to out[3] are the acceleration there, so this is also L2P: the compiler
// drops the terms that a caller does not read.
INLINE void l2l(const lane* locals, const lane* offset, float radius, float ratio, int order, lane* out) {
  lane shift[TERMS];
  lane scales[ORDER + 1];
  monomials(offset, 1, order, shift);
  powers_of(ratio, 1, scales);
  lane wide[WIDE_TERMS];
#pragma unroll
  for (int n = 0; n < TERMS; ++n) {
    if (n < TERMS_UP_TO(order)) wide[n] = locals[n];
  }
  widen(order, wide);
#define STEP(i, j, sum) out[i] = j > 0 ? MULADD(wide[sum], shift[j], out[i]) : i > 0 ? locals[i] : (lane)0;
  EACH_PAIR_UP_TO(order)
#undef STEP
  out[0] = MULADD(out[0], (lane)radius, locals[0]);
  scale_terms(scales, 1, order, out);
}
