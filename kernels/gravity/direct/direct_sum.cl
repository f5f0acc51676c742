// The last stage of direct summation, which turns the segments' partial sums into forces.
#include "real.h"

// This many partial sums are fetched at once, so that their latencies overlap.
enum { BATCH = 16 };

// Adds up partials[segment][target] in segment order, with Kahan's compensation, and applies G and the sign
// of the potential. If `scattered`, each target's sum goes to its entry of `rows`. If the targets were
// `listed` on the device, there are *list_length of them.
//
// One work-item takes each target. Where dimension 1 is 1, it takes the jerks in place of the forces.
kernel void sum_partials(global const real4* partial_forces, global const real4* partial_jerks, uint segments,
                         uint first_target, uint target_count, real gravitational_constant, uint scattered,
                         global const uint* restrict rows, uint listed,
                         global const uint* restrict list_length, global real4* forces, global real4* jerks) {
  const uint target = get_global_id(0);
  if (listed) target_count = *list_length;
  if (target >= target_count) return;
  global const real4* partials = (get_global_id(1) == 0 ? partial_forces : partial_jerks) + target;
  real4 sum = 0;
  real4 lost = 0;
  for (uint first = 0; first < segments; first += BATCH) {
    real4 fetched[BATCH];
#pragma unroll
    for (uint k = 0; k < BATCH; ++k) fetched[k] = partials[min(first + k, segments - 1) * target_count];
#pragma unroll
    for (uint k = 0; k < BATCH; ++k) {
      const real4 term = fetched[k] - lost;
      const real4 next = sum + term;
      lost = (next - sum) - term;
      sum = first + k < segments ? next : sum;
    }
  }
  (get_global_id(1) == 0 ? forces : jerks)[scattered ? rows[first_target + target] : first_target + target] =
      (real4)(sum.xyz, 0 - sum.w) * gravitational_constant;
}
