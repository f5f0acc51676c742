// One pass of a radix selection of Lagrangian radii, which makes histograms of the particles' masses by their
// distance from a centre. The masses are integers, so no order or split of the particles changes a sum.
#include "constants.h"
#include "real.h"
// This header needs real.h.
#include "extended.h"

enum { WORDS = 2 * RADIUS_COUNT * RADIUS_BINS };

// A particle's key is the bits of its squared distance, as a float. For each of the first `count` of the
// `prefixes`, the particles whose key starts with it are binned by their digit at `shift`.
// histograms[prefix][bin] holds the low and the high word of each sum, and must start at 0.
//
// A particle weighs its mass times `scale`, rounded up, or 1 if the scale is 0. Any number of work-items
// share the rows.
kernel void weigh_shells(global const real4* restrict positions, global const real4* restrict residues,
                         uint rows, real4 centre, real4 centre_residue, real scale, constant uint* prefixes,
                         uint count, uint shift, global uint* restrict histograms) {
  local uint words[WORDS];
  for (uint k = get_local_id(0); k < WORDS; k += get_local_size(0)) words[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  // Each group takes a run of the rows, which suits the caches of a CPU too.
  const uint run = (rows + get_num_groups(0) - 1) / get_num_groups(0);
  const uint begin = get_group_id(0) * run;
  for (uint row = begin + get_local_id(0); row < min(begin + run, rows); row += get_local_size(0)) {
    const real4 position = positions[row];
    const real3 d = ((position.xyz - centre.xyz) + (RESIDUE_IN(residues, row).xyz - centre_residue.xyz));
    const uint digits = as_uint((float)(d.x * d.x + d.y * d.y + d.z * d.z)) >> shift;
    for (uint k = 0; k < count; ++k) {
      if (digits / RADIUS_BINS != prefixes[k]) continue;
      const ulong weight = scale > 0 ? convert_ulong(ceil(position.w * scale)) : 1;
      local uint* bin = words + 2 * (k * RADIUS_BINS + digits % RADIUS_BINS);
      const uint carry = atomic_add(bin, (uint)weight) > ~(uint)weight;
      atomic_add(bin + 1, (uint)(weight >> 32) + carry);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint k = 2 * get_local_id(0); k < WORDS; k += 2 * get_local_size(0)) {
    if ((words[k] | words[k + 1]) == 0) continue;
    const uint carry = atomic_add(histograms + k, words[k]) > ~words[k];
    atomic_add(histograms + k + 1, words[k + 1] + carry);
  }
}
