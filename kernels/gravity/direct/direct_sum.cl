// The last stage of direct summation, which turns the segments' partial sums into forces.
#include "real.h"

// Adds up partials[segment][target] in segment order, with Kahan's compensation, and applies G and the sign
// of the potential. If `listed`, each target's sum goes to its entry of `rows`. One work-item takes each
// target.
kernel void sum_partials(global const real4* restrict partials, uint segments, uint first_target,
                         uint target_count, real gravitational_constant, uint listed,
                         global const uint* restrict rows, global real4* restrict forces) {
  const uint target = get_global_id(0);
  if (target >= target_count) return;
  real4 sum = 0;
  real4 lost = 0;
#pragma unroll 8
  for (uint segment = 0; segment < segments; ++segment) {
    const real4 term = partials[segment * target_count + target] - lost;
    const real4 next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  forces[listed ? rows[first_target + target] : first_target + target] =
      (real4)(sum.xyz, 0 - sum.w) * gravitational_constant;
}
