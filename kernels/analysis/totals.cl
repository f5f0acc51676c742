// Energy, momenta and mass as exact integer sums, which no order of addition can change.
#include "constants.h"
#include "real.h"

static inline void add_float(long* limbs, float term) {
  const uint bits = as_uint(term);
  const uint exponent = (bits >> 23) & 0xff;
  if (exponent == 0xff) {
    ++limbs[SUM_LIMBS - 1];
    return;
  }
  const uint place = max(exponent, 1U) - 1;
  const ulong digits = (ulong)((bits & 0x7fffff) | (exponent ? 0x800000 : 0)) << (place % 32);
  const long sign = bits >> 31 ? -1 : 1;
  limbs[place / 32] += sign * (long)(digits & 0xffffffff);
  limbs[place / 32 + 1] += sign * (long)(digits >> 32);
}

static inline void add(long* limbs, real term) {
  add_float(limbs, (float)term);
#ifdef DOUBLE_PRECISION
  // Three floats hold all the digits of a double.
  term -= (float)term;
  add_float(limbs, (float)term);
  add_float(limbs, (float)(term - (float)term));
#endif
}

static inline void add_vector(long* limbs, real3 terms) {
  add(limbs, terms.x);
  add(limbs + SUM_LIMBS, terms.y);
  add(limbs + 2 * SUM_LIMBS, terms.z);
}

// Each work item sums every get_global_size(0)-th particle into partials[item][quantity][limb]. Both energies
// are doubled, and the angular momentum is about the origin. `external` is read only if it has been
// `measured`.
kernel void sum_particles(global const real4* restrict positions, global const real4* restrict velocities,
                          global const real4* restrict forces, uint measured,
                          global const real4* restrict external, uint count, global long* restrict partials) {
  long limbs[SUM_QUANTITIES * SUM_LIMBS];
  for (int k = 0; k < SUM_QUANTITIES * SUM_LIMBS; ++k) limbs[k] = 0;
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
    const real mass = positions[i].w;
    const real3 x = positions[i].xyz;
    const real3 v = velocities[i].xyz;
    add(limbs + SUM_KINETIC * SUM_LIMBS, mass * (v.x * v.x + v.y * v.y + v.z * v.z));
    add(limbs + SUM_POTENTIAL * SUM_LIMBS, mass * forces[i].w);
    if (measured) add(limbs + SUM_POTENTIAL * SUM_LIMBS, 2 * mass * external[i].w);
    add_vector(limbs + SUM_MOMENTUM * SUM_LIMBS, mass * v);
    add_vector(limbs + SUM_ANGULAR_MOMENTUM * SUM_LIMBS, mass * (x.yzx * v.zxy - x.zxy * v.yzx));
    add(limbs + SUM_MASS * SUM_LIMBS, mass);
  }
  for (int k = 0; k < SUM_QUANTITIES * SUM_LIMBS; ++k) {
    partials[get_global_id(0) * SUM_QUANTITIES * SUM_LIMBS + k] = limbs[k];
  }
}

// Copies the potentials, and leaves the accelerations as they are. One work item handles one row.
kernel void take_potentials(global const real4* restrict from, uint count, global real4* restrict forces) {
  const uint i = get_global_id(0);
  if (i < count) forces[i] = (real4)(forces[i].xyz, from[i].w);
}
