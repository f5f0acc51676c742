// Histograms of the particles by their distance from a centre: for Lagrangian radii, and for radial profiles.
// Their terms are integers, so no order or split of the particles changes a sum.
#include "constants.h"
#include "real.h"
// This header needs real.h.
#include "extended.h"
#include "histogram.h"

enum { WORDS = 2 * RADIUS_COUNT * RADIUS_BINS, SHELL_WORDS = 2 * MOST_SHELLS * SHELL_QUANTITIES };

#define ROWS_ABOUT_CENTRE                                                                                 \
  global const real4 *restrict positions, global const real4 *restrict residues,                          \
      global const uint2 *restrict labels, uint rows, uint component, real4 centre, real4 centre_residue, \
      real scale
#define OFFSET_OF(row) \
  ((positions[row].xyz - centre.xyz) + (RESIDUE_IN(residues, row).xyz - centre_residue.xyz))

// One pass of a radix selection. A particle's key is the bits of its squared distance, as a float. For each
// of the first `count` of the `prefixes`, the particles whose key starts with it are binned by their digit at
// `shift`. histograms[prefix][bin] holds the low and the high word of each sum, and must start at 0.
//
// A particle weighs its mass times `scale`, rounded up, or 1 if the scale is 0. Only those of the `component`
// count, unless that is ANY_COMPONENT. Any number of work-items share the rows.
kernel void weigh_shells(ROWS_ABOUT_CENTRE, constant uint* prefixes, uint count, uint shift,
                         global uint* restrict histograms) {
  local uint words[WORDS];
  clear_histogram(words, WORDS);
  const uint2 run = rows_of_group(rows);
  for (uint row = run.x + get_local_id(0); row < run.y; row += get_local_size(0)) {
    if (component != ANY_COMPONENT && (labels[row].y & 0xff) != component) continue;
    const real3 d = OFFSET_OF(row);
    const uint digits = as_uint((float)(d.x * d.x + d.y * d.y + d.z * d.z)) >> shift;
    for (uint k = 0; k < count; ++k) {
      if (digits / RADIUS_BINS != prefixes[k]) continue;
      add_to_bin(words, k * RADIUS_BINS + digits % RADIUS_BINS,
                 scale > 0 ? convert_ulong(ceil(positions[row].w * scale)) : 1);
    }
  }
  add_histogram(words, WORDS, histograms);
}

static inline real product_of(real3 a, real3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline real3 cross_product_of(real3 a, real3 b) {
  return a.yzx * b.zxy - a.zxy * b.yzx;
}

static inline real3 direction_of(real3 a) {
  const real size = sqrt(product_of(a, a));
  return size > 0 ? a / size : (real3)0;
}

// Sums the SHELL_QUANTITIES of a component in each of `count` shells, which end at the `edges`. The first is
// the sphere inside the first edge. Velocities are relative to motion.xyz, and are multiplied by motion.w. A
// particle weighs its mass times `scale`, or -scale if that is negative. Any number of work-items share the
// rows.
kernel void sum_shells(ROWS_ABOUT_CENTRE, global const real4* restrict velocities, real4 motion, real4 axis,
                       constant float* edges, uint count, global uint* restrict sums) {
  local uint words[SHELL_WORDS];
  clear_histogram(words, SHELL_WORDS);
  const uint2 run = rows_of_group(rows);
  for (uint row = run.x + get_local_id(0); row < run.y; row += get_local_size(0)) {
    if ((labels[row].y & 0xff) != component) continue;
    const real3 d = OFFSET_OF(row);
    const real radius = sqrt(product_of(d, d));
    uint shell = 0;
    while (shell < count && radius >= edges[shell]) ++shell;
    if (shell == count) continue;
    const real3 outward = direction_of(d);
    const real3 around = direction_of(cross_product_of(axis.xyz, outward));
    const real3 v = (velocities[row].xyz - motion.xyz) * motion.w;
    const real parts[3] = {product_of(v, outward), product_of(v, cross_product_of(around, outward)),
                           product_of(v, around)};
    const real weight = scale > 0 ? positions[row].w * scale : -scale;
    const uint first = shell * SHELL_QUANTITIES;
    add_to_bin(words, first + SHELL_COUNT, 1);
    add_to_bin(words, first + SHELL_MASS, convert_long_sat(rint(weight)));
    for (uint k = 0; k < 3; ++k) {
      add_to_bin(words, first + SHELL_VELOCITY + k, convert_long_sat(rint(weight * parts[k])));
      add_to_bin(words, first + SHELL_SQUARES + k, convert_long_sat(rint(weight * parts[k] * parts[k])));
    }
  }
  add_histogram(words, SHELL_WORDS, sums);
}
