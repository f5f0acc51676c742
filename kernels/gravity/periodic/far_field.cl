// The gravity of a periodic box's far images, which are all but those of images.h, and of its mean density
// taken away. That field is smooth across the box, so it is a series of Chebyshev polynomials of total degree
// DEGREE, which is at most 20, in twice the coordinates. compute/model/cosmology/far_images.hpp turns the
// moments of the masses in those polynomials into the coefficients of the series.
//
// Terms are numbered by their degree in x, then in y, and then in z.
#include "constants.h"
#include "real.h"

// This header needs real.h.
#include "per_lane.h"

#ifdef VECTORS
typedef long16 counter;
#define COUNT(x) convert_long16(x)
#define IF_BELOW(rows, count) select((lane)0, (lane)1, LANE_MASK(LOAD(rows) < count))
#else
typedef long counter;
#define COUNT(x) convert_long(x)
#define IF_BELOW(rows, count) (rows[0] < count ? 1 : 0)
#endif

#define TERMS_UP_TO(degree) (((degree) + 1) * ((degree) + 2) * ((degree) + 3) / 6)
enum { TERMS = TERMS_UP_TO(DEGREE), HALF = DEGREE / 2 + 1, PARTS = 2 * DEGREE + 1 };

INLINE long total_of(counter sums) {
#ifdef VECTORS
  const long4 four = sums.lo.lo + sums.lo.hi + sums.hi.lo + sums.hi.hi;
  return four.x + four.y + four.z + four.w;
#else
  return sums;
#endif
}

// Sets out[n] to the polynomial of degree n at x. With `first` equal to 2 x in place of x, they are the
// polynomials of the second kind.
INLINE void polynomials(lane x, lane first, lane* out) {
  out[0] = 1;
  out[1] = first;
#pragma unroll
  for (int n = 2; n <= DEGREE; ++n) out[n] = MULADD(2 * x, out[n - 1], -out[n - 2]);
}

// Gives each lane one of the rows from `first`. Returns 1 in the lanes that have a row, and 0 in the others.
INLINE lane load_rows(global const real4* column, uint first, uint count, lane* out) {
  uint rows[LANES];
  uint existing[LANES];
  for (uint t = 0; t < LANES; ++t) {
    rows[t] = first + t;
    existing[t] = min(first + t, count - 1);
  }
  gather(column, existing, out);
  return IF_BELOW(rows, count);
}

// Sums the terms of one degree in x whose degrees in y are all `odd` or all even. Both must be constants, so
// that the compiler drops the other terms.
INLINE void sum_part(global const real4* positions, uint count, real scale, uint list, uint lists, int in_x,
                     int odd, global long* sums) {
  const int left = DEGREE - in_x;
  counter totals[HALF][DEGREE + 1];
#define FOR_EACH_TERM                                             \
  _Pragma("unroll") for (int in_y = odd; in_y <= left; in_y += 2) \
      _Pragma("unroll") for (int in_z = 0; in_y + in_z <= left; ++in_z)
  FOR_EACH_TERM totals[in_y / 2][in_z] = 0;
  for (uint first = list * LANES; first < count; first += lists * LANES) {
    lane at[4];
    const lane present = load_rows(positions, first, count, at);
    lane along[3][DEGREE + 1];
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) polynomials(2 * at[axis], 2 * at[axis], along[axis]);
    const lane weight = at[3] * scale * present * along[0][in_x];
    FOR_EACH_TERM totals[in_y / 2][in_z] += COUNT(weight * along[1][in_y] * along[2][in_z]);
  }
  global long* own = sums + (size_t)list * TERMS + TERMS - TERMS_UP_TO(left);
  FOR_EACH_TERM own[in_y * (2 * left + 3 - in_y) / 2 + in_z] = total_of(totals[in_y / 2][in_z]);
#undef FOR_EACH_TERM
}

// Sums the moments as integers, in which a unit of mass counts `scale`, so that no order can change them.
// sums[list][term] receives those of every `lists`th run of LANES rows.
//
// A work-item has registers for only one part of the terms. Work-groups that follow each other take the same
// rows for the other parts, and so find them in the cache.
kernel void sum_moments(global const real4* restrict positions, uint count, real scale, uint lists,
                        global long* restrict sums) {
  const uint list = get_group_id(0) / PARTS * get_local_size(0) + get_local_id(0);
#define PART(n)                                  \
  if (n < PARTS && get_group_id(0) % PARTS == n) \
    sum_part(positions, count, scale, list, lists, (n) / 2, (n) % 2, sums);
#define SEVEN_PARTS(n) PART(n) PART(n + 1) PART(n + 2) PART(n + 3) PART(n + 4) PART(n + 5) PART(n + 6)
  SEVEN_PARTS(0) SEVEN_PARTS(7) SEVEN_PARTS(14) SEVEN_PARTS(21) SEVEN_PARTS(28) SEVEN_PARTS(35)
}

// Adds the series of the potential, and the acceleration that it gives, to the forces of the rows that have a
// finite acceleration size. A work-item takes LANES rows.
kernel void add_far_field(global const real4* restrict positions,
                          global const float* restrict acceleration_sizes, uint count,
                          constant real* coefficients, global real4* restrict forces) {
  const uint first = get_global_id(0) * LANES;
  bool wanted = false;
  for (uint row = first; row < min(first + LANES, count); ++row) wanted |= !isinf(acceleration_sizes[row]);
  if (!wanted) return;
  lane at[4];
  load_rows(positions, first, count, at);
  // The slope of polynomial n is n times the polynomial n - 1 of the second kind.
  lane values[3][DEGREE + 1];
  lane slopes[3][DEGREE + 1];
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    polynomials(2 * at[axis], 2 * at[axis], values[axis]);
    polynomials(2 * at[axis], 4 * at[axis], slopes[axis]);
#pragma unroll
    for (int n = DEGREE; n >= 0; --n) slopes[axis][n] = slopes[axis][max(n - 1, 0)] * (real)(-2 * n);
  }
  // The smallest terms are added first.
  lane field[4] = {(lane)0, (lane)0, (lane)0, (lane)0};
  int term = TERMS;
#pragma unroll
  for (int i = DEGREE; i >= 0; --i) {
    lane plane[3] = {(lane)0, (lane)0, (lane)0};
#pragma unroll
    for (int j = DEGREE - i; j >= 0; --j) {
      lane line[2] = {(lane)0, (lane)0};
#pragma unroll
      for (int k = DEGREE - i - j; k >= 0; --k) {
        const lane coefficient = coefficients[--term];
        line[0] = MULADD(coefficient, values[2][k], line[0]);
        line[1] = MULADD(coefficient, slopes[2][k], line[1]);
      }
      plane[0] = MULADD(line[0], values[1][j], plane[0]);
      plane[1] = MULADD(line[0], slopes[1][j], plane[1]);
      plane[2] = MULADD(line[1], values[1][j], plane[2]);
    }
    field[0] = MULADD(plane[0], slopes[0][i], field[0]);
    field[1] = MULADD(plane[1], values[0][i], field[1]);
    field[2] = MULADD(plane[2], values[0][i], field[2]);
    field[3] = MULADD(plane[0], values[0][i], field[3]);
  }
  lane near[4];
  load_rows(forces, first, count, near);
#pragma unroll
  for (int k = 0; k < 4; ++k) field[k] += near[k];
  scatter(field, count - first, forces + first);
}
