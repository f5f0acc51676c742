// Cartesian Taylor expansions of the softened kernel g(R) = (R.R + softening^2)^(-1/2), to total order ORDER.
// The softened kernel is not harmonic, so traces are kept.
//
// For a multi-index n, let v^[n] = v^n / n!. Everything is scaled by its node's radius s, so that no power of
// a length can leave fp32's range:
//   moments   M[n] = sum of m (-(x - centre) / s)^[n]
//   locals    depth of the potential at x = K[0] + s * sum over n > 0 of K[n] ((x - centre) / s)^[n]
//
// The includer defines `lane`: float, or a vector of floats for several expansions at once. The host supplies
// ORDER, TERMS and the tables of compute/gravity/expansion_tables.hpp. Needs real.h.

// Expansions are stored as whole float4s.
enum { QUADS = (TERMS + 3) / 4 };

#ifdef PAIRWISE
enum { STRIDE = QUADS + SOFTENING_QUADS };
#else
enum { STRIDE = QUADS };
#endif

#define SOFTENING_RANGE(moments, node) (moments)[(size_t)(node)*STRIDE + QUADS]
#define LEAF_SOFTENINGS(moments, node) ((global float*)&SOFTENING_RANGE(moments, node) + 4)

#ifndef INLINE
#define INLINE static inline __attribute__((always_inline))
#endif

INLINE void powers_of(lane base, lane first, lane* powers) {
  powers[0] = first;
#pragma unroll
  for (int n = 1; n <= ORDER; ++n) powers[n] = powers[n - 1] * base;
}

// out[n] = factor * v^[n]
INLINE void monomials(const lane* v, lane factor, lane* out) {
  out[0] = factor;
#define STEP(n, degree, axis, power, once, twice) out[n] = out[once] * (v[axis] * (1.0F / power));
  EACH_TERM(STEP)
#undef STEP
}

// Adds a child's moments. `offset` is from the child's centre to the parent's, and `ratio` the child's
// radius, both in the parent's radii.
INLINE void add_moments(lane* child, const lane* offset, lane ratio, lane* parent) {
  lane scales[ORDER + 1];
  lane shift[TERMS];
  powers_of(ratio, 1, scales);
  monomials(offset, 1, shift);
#define STEP(n, degree, axis, power, once, twice) child[n] *= scales[degree];
  EACH_TERM(STEP)
#undef STEP
#define STEP(i, j, sum) parent[sum] = MULADD(child[i], shift[j], parent[sum]);
  EACH_PAIR(STEP)
#undef STEP
}

// The derivatives of g where it is 1, by the recurrence of McMurchie and Davidson: level m holds those of the
// m-th derivative of g with respect to R.R / 2.
INLINE void derivatives(const lane* unit, lane* out) {
  float radial[ORDER + 1];
  radial[0] = 1;
#pragma unroll
  for (int m = 1; m <= ORDER; ++m) radial[m] = radial[m - 1] * (1 - 2 * m);
  out[0] = radial[ORDER];
#define STEP(n, degree, axis, power, once, twice)                                                            \
  if (degree <= ORDER - m) {                                                                                 \
    out[n] =                                                                                                 \
        power > 1 ? MULADD(unit[axis], out[once], out[twice] * (float)(power - 1)) : unit[axis] * out[once]; \
  }
#pragma unroll
  for (int m = ORDER - 1; m >= 0; --m) {
    EACH_TERM_DESCENDING(STEP)
    out[0] = radial[m];
  }
#undef STEP
}

// Adds the field of a source's moments, which it overwrites, to a target's locals. `apart` is from the
// source's centre to the target's, and `inverse` is g there.
INLINE void add_field(lane* moments, const lane* apart, lane inverse, lane source_radius, lane target_radius,
                      lane* locals) {
  const lane unit[3] = {apart[0] * inverse, apart[1] * inverse, apart[2] * inverse};
  lane slopes[TERMS];
  lane source_scales[ORDER + 1];
  lane target_scales[ORDER + 1];
  lane field[TERMS];
  derivatives(unit, slopes);
  powers_of(source_radius * inverse, 1, source_scales);
  powers_of(target_radius * inverse, inverse * inverse, target_scales);
#define STEP(n, degree, axis, power, once, twice) moments[n] *= source_scales[degree];
  EACH_TERM(STEP)
#undef STEP
#define STEP(i, j, sum) \
  field[i] = j == 0 ? moments[0] * slopes[sum] : MULADD(moments[j], slopes[sum], field[i]);
  EACH_PAIR(STEP)
#undef STEP
  locals[0] = MULADD(field[0], inverse, locals[0]);
#define STEP(n, degree, axis, power, once, twice) \
  locals[n] = MULADD(field[n], target_scales[degree - 1], locals[n]);
  EACH_TERM(STEP)
#undef STEP
}

// Moves locals of radius `radius` to a point `offset` radii away, for a node `ratio` times as large.
// out[1] to out[3] are the acceleration there; a caller that reads no more pays for no more.
INLINE void move_locals(const lane* locals, const lane* offset, float radius, float ratio, lane* out) {
  lane shift[TERMS];
  lane scales[ORDER + 1];
  monomials(offset, 1, shift);
  powers_of(ratio, 1, scales);
#define STEP(i, j, sum) out[i] = j > 0 ? MULADD(locals[sum], shift[j], out[i]) : i > 0 ? locals[i] : (lane)0;
  EACH_PAIR(STEP)
#undef STEP
  out[0] = MULADD(out[0], (lane)radius, locals[0]);
#define STEP(n, degree, axis, power, once, twice) out[n] *= scales[degree - 1];
  EACH_TERM(STEP)
#undef STEP
}

// Every lane gets the same expansion.
INLINE void load_expansion(global const float4* expansions, uint index, lane* out) {
#pragma unroll
  for (int q = 0; q < QUADS; ++q) {
    const float4 four = expansions[(size_t)index * STRIDE + q];
    out[4 * q] = four.x;
    out[4 * q + 1] = four.y;
    out[4 * q + 2] = four.z;
    out[4 * q + 3] = four.w;
  }
}
