// The radial derivatives of the softened kernels, from which expansion.h makes the Cartesian ones. Include
// pair.h first.
//
// out[m] is the m-th derivative of minus the potential with respect to r^2 / 2, in a unit of length that the
// caller chooses near the softened distance. Softenings are squared.

// The derivatives of Plummer's kernel, where its softened distance is 1 / `ratio` units.
INLINE void plummer_radials(lane ratio, int order, lane* out) {
  out[0] = ratio;
#pragma unroll
  for (int m = 1; m <= ORDER; ++m) {
    if (m <= order) out[m] = out[m - 1] * (ratio * ratio * (float)(1 - 2 * m));
  }
}

// In each piece of the spline, minus the potential times the distance is a polynomial in u, the distance over
// the reach. This adds its terms, times `sign`, to terms[0..6], by power of u.
INLINE void add_spline_terms(lane distance, lane softening_squared, float sign, lane* terms) {
  const lane u = min(distance * PREPARED(softening_squared, LANE_INVERSE_ROOT), (lane)1);
  const lane once = u < 1 ? u * sign : (lane)0;
  const lane u2 = u * u;
  const lane thrice = once * u2;
#define BY_PIECE(inner, outer) (u < 0.5F ? (lane)FIFTEENTHS(inner) : (lane)FIFTEENTHS(outer))
  terms[0] += sign * (u < 1 ? BY_PIECE(0, -1) : (lane)1);
  terms[1] = MULADD(BY_PIECE(42, 48), once, terms[1]);
  terms[3] = MULADD(BY_PIECE(-80, -160), thrice, terms[3]);
  terms[4] = MULADD(BY_PIECE(0, 240), thrice * u, terms[4]);
  terms[5] = MULADD(BY_PIECE(144, -144), thrice * u2, terms[5]);
  terms[6] = MULADD(BY_PIECE(-96, 32), thrice * u2 * u, terms[6]);
#undef BY_PIECE
}

// The derivatives of the spline with the softening `added`. For a `difference`, which is a band's kernel,
// those of the spline with the softening `removed` are subtracted.
INLINE void spline_radials(lane distance_squared, lane unit_squared, lane inverse_unit, lane added,
                           lane removed, bool difference, int order, lane* out) {
  const lane squared = max(distance_squared, unit_squared * 0x1p-24F);
  const lane inverse = LANE_INVERSE_ROOT(squared);
  lane terms[7] = {(lane)0, (lane)0, (lane)0, (lane)0, (lane)0, (lane)0, (lane)0};
  add_spline_terms(squared * inverse, added, 1, terms);
  if (difference) add_spline_terms(squared * inverse, removed, -1, terms);

  const lane ratio = unit_squared * inverse_unit * inverse;
  // The sixth derivative is infinite at the centre. This rounds it off, within a 20th of the reach.
  const lane limited = min(ratio, (lane)8);
  float factors[7] = {1, 1, 0, 1, 1, 1, 1};
  lane scale = ratio;
#pragma unroll
  for (int m = 0; m <= ORDER; ++m) {
    lane sum = terms[0] * factors[0];
#pragma unroll
    for (int power = 0; power < 7; ++power) {
      if (power > 0 && factors[power] != 0) sum = MULADD(terms[power], (lane)factors[power], sum);
      factors[power] *= power - 1 - 2 * m;
    }
    if (m <= order) out[m] = sum * scale;
    scale *= (m < 3 ? ratio : limited) * (m < 2 ? ratio : limited);
  }
}
