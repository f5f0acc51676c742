// The records of the sparse walk. Include constants.h and real.h first.
//
// A run of GROUP_FAN particles, in the order of the last tree, is a small group, and a run of GROUP_FAN small
// groups is a large one. A group's record starts with a particle of point.h, which has its centre of mass,
// its mass and its mean squared softening. These quads follow:
//   SQUARES_QUAD   the second moments xx, yy and zz, and the radius of a sphere that holds all of the mass;
//   PRODUCTS_QUAD  the second moments xy, xz and yz, and about the sum of mass times distance cubed, which
//                  sets the error of the quadrupole;
//   RANGE_QUAD     if a particle takes two quads, the least and the largest squared softening.
//
// A target takes TARGET_QUADS quads: its position and the size of its last acceleration; then the residue of
// its position and its squared softening.
#include "extended.h"
#include "point.h"

enum { SQUARES_QUAD = PARTICLE_QUADS, PRODUCTS_QUAD, RANGE_QUAD, GROUP_QUADS = 2 * PARTICLE_QUADS + 1 };

// The integer sums count units of 2^-32 of the target's last acceleration, so a term may be 2^30 times that.
// Rounding leaves more than that of terms which cancel, unless they cancel exactly. The unit is then 2^-24 of
// the heaviest particle's pull at the system's typical distance. Returns the factor from an acceleration
// without G to those units.
INLINE float fixed_point_factor(float last_acceleration, float gravitational_constant) {
  const float size = last_acceleration / gravitational_constant;
  return size > 0x1p-90F ? 0x1p32F / size : 0x1p24F;
}
