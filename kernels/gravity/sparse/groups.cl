// Lists the targets of the sparse walk, fits its groups to the predicted positions, and stores its results.
#include "constants.h"
#include "real.h"
// These headers need all of the above.
#include "copy_row.h"
#include "group_record.h"

// Copies each of `count` rows to particles[places[row] + shift], and clears the places from `end` up to
// `padded_end`. It also lists the rows with a finite acceleration size, in `rows` and `targets`, and counts
// them in `listed`. Their order affects no result, but neighbours stay together. A work-item takes
// PLACED_ROWS rows.
kernel void place_rows(global const float4* restrict positions, global const float4* restrict residues,
                       global const float4* restrict velocities,
                       global const float* restrict acceleration_sizes, global const uint* restrict places,
                       uint count, uint shift, uint end, uint padded_end, global float4* restrict particles,
                       global uint* restrict listed, global uint* restrict rows,
                       global float4* restrict targets) {
  local uint taken;
  const uint size = get_local_size(0);
  const uint first = (uint)get_group_id(0) * size * PLACED_ROWS + get_local_id(0);
  if (get_local_id(0) == 0) taken = 0;
  uint due = 0;
#pragma unroll
  for (uint k = 0; k < PLACED_ROWS; ++k) {
    const uint row = first + k * size;
    if (row < count) {
      copy_row(positions, residues, velocities, row,
               particles + (size_t)(places[row] + shift) * PARTICLE_QUADS);
      due |= (uint)(acceleration_sizes[row] < INFINITY) << k;
    } else if (row - count < padded_end - end) {
      for (uint q = 0; q < PARTICLE_QUADS; ++q)
        particles[(size_t)(end + row - count) * PARTICLE_QUADS + q] = 0;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint entry = due != 0 ? atomic_add(&taken, popcount(due)) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0 && taken > 0) taken = atomic_add(listed, taken);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (entry += taken; due != 0; due &= due - 1, ++entry) {
    const uint row = first + (31 - clz(due & -due)) * size;
    const float softening = velocities[row].w;
    rows[entry] = row;
    targets[TARGET_QUADS * entry] = (float4)(positions[row].xyz, acceleration_sizes[row]);
    targets[TARGET_QUADS * entry + 1] =
        (float4)(RESIDUE_IN(residues, row).xyz, fmax(softening * softening, SOFTENING_FLOOR));
  }
}

// Writes the record of the group of GROUP_FAN members, each of which takes `quads` quads.
INLINE void fit_group(global const float4* members, uint quads, global float4* record) {
  const Point from = particle_at(members, 0);
  float4 weighted = 0;
  float softening = 0;
#pragma unroll 8
  for (uint k = 0; k < GROUP_FAN; ++k) {
    const Point member = particle_at(members + k * quads, 0);
    weighted += (float4)(separation(member, from), 1) * member.at.w;
    softening += (member.residue.w - from.residue.w) * member.at.w;
  }
  float3 at = from.at.xyz;
  float3 residue = from.residue.xyz;
  const float share = weighted.w > FLT_MIN ? 1 / weighted.w : 0;
  add_product(&at, &residue, weighted.xyz * share, 1);
  const Point centre = {(float4)(at, weighted.w), (float4)(residue, from.residue.w + softening * share)};

  float4 squares = 0;
  float4 products = 0;
  float2 range = centre.residue.w;
#pragma unroll 8
  for (uint k = 0; k < GROUP_FAN; ++k) {
    global const float4* own = members + k * quads;
    const Point member = particle_at(own, 0);
    const float4 own_squares = quads == GROUP_QUADS ? own[SQUARES_QUAD] : 0;
    const float4 own_products = quads == GROUP_QUADS ? own[PRODUCTS_QUAD] : 0;
    const float3 d = member.at.w > 0 ? separation(member, centre) : 0;
    const float3 weighted_d = d * member.at.w;
    float squared = MULADD(d.z, d.z, MULADD(d.y, d.y, d.x * d.x));
    const float distance = native_sqrt(squared);
#if defined(MIXED) && !defined(SPLINE)
    // A softening that differs from the mean changes Plummer's force as a greater distance does.
    squared += 3 * fabs(member.residue.w - centre.residue.w);
#endif
    const float cubes =
        distance * (member.at.w * squared + 2 * (own_squares.x + own_squares.y + own_squares.z));
    squares =
        (float4)(squares.xyz + own_squares.xyz + weighted_d * d, fmax(squares.w, distance + own_squares.w));
    products += own_products + (float4)(weighted_d.xxy * d.yzz, cubes);
#ifdef MIXED
    const float2 own_range = quads == GROUP_QUADS ? own[RANGE_QUAD].xy : member.residue.ww;
    if (member.at.w > 0) range = (float2)(fmin(range.x, own_range.x), fmax(range.y, own_range.y));
#endif
  }
  record[0] = centre.at;
  record[SQUARES_QUAD] = squares;
  record[PRODUCTS_QUAD] = products;
#if PARTICLE_QUADS > 1
  record[1] = centre.residue;
  record[RANGE_QUAD] = range.xyxy;
#endif
}

// Writes `count` groups, of particles or else of small groups. Only those in [own.x, own.y) have members, and
// the others are massless. One work-item takes each group.
kernel void fit_groups(global const float4* restrict members, uint of_particles, uint2 own, uint count,
                       global float4* restrict groups) {
  const size_t group = get_global_id(0);
  if (group >= count) return;
  global float4* record = groups + group * GROUP_QUADS;
  if (group < own.x || group >= own.y) {
    for (uint q = 0; q < GROUP_QUADS; ++q) record[q] = 0;
  } else if (of_particles) {
    fit_group(members + group * (GROUP_FAN * PARTICLE_QUADS), PARTICLE_QUADS, record);
  } else {
    fit_group(members + group * (GROUP_FAN * GROUP_QUADS), GROUP_QUADS, record);
  }
}

// Adds up the sums for the worker's `count` targets, and writes their forces, with no potentials. Its own
// sums start at own[first], in `slices` parts that are `stride` apart. Those from the `others` workers follow
// each other in `received`. One work-item takes each target.
kernel void store_forces(global const ulong4* restrict own, uint first, uint slices, uint stride,
                         global const ulong4* restrict received, uint others,
                         global const float4* restrict targets, global const uint* restrict rows, uint count,
                         float gravitational_constant, global float4* restrict forces) {
  const uint k = get_global_id(0);
  if (k >= count) return;
  ulong4 total = 0;
#pragma unroll 8
  for (uint slice = 0; slice < slices; ++slice) total += own[slice * stride + first + k];
  for (uint other = 0; other < others; ++other) total += received[other * count + k];
  const float factor = fixed_point_factor(targets[TARGET_QUADS * k].w, gravitational_constant);
  forces[rows[k]] = (float4)(convert_float4(as_long4(total)).xyz / factor * gravitational_constant, 0);
}
