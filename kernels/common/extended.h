// Extended precision, by double-single arithmetic. With EXTENDED, a position or a velocity is the sum of two
// floats: the nearest one, and a residue that holds the rounding error. That keeps 48 bits, and needs no
// fp64. Include real.h first.

// The offset from one point to another, for scalars and vectors alike. The first difference is exact for
// points that are near each other, so one float holds the result. Without EXTENDED, the residues are not
// read.
#ifdef EXTENDED
#define SEPARATION(to, to_residue, from, from_residue) (((to) - (from)) + ((to_residue) - (from_residue)))
#define RESIDUE_IN(column, row) ((column)[row])
#else
#define SEPARATION(to, to_residue, from, from_residue) ((to) - (from))
#define RESIDUE_IN(column, row) ((real4)0)
#endif

// Adds a * b to a value and its residue, with an exact product and Knuth's error-free sum.
static inline void add_product(real3* value, real3* residue, real3 a, real b) {
#ifdef EXTENDED
  const real3 product = a * b;
  const real3 sum = *value + product;
  const real3 taken = sum - *value;
  const real3 lost = ((*value - (sum - taken)) + (product - taken)) + (fma(a, (real3)b, -product) + *residue);
  *value = sum + lost;
  *residue = lost - (*value - sum);
#else
  *value = MULADD(a, (real3)b, *value);
#endif
}
