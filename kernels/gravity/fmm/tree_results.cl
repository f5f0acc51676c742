// Kernels that read results off the sorted particles and their forces. places[row] is where a row of the
// shard is in the sorted order, and the worker's own particles are the `count` from place `first`.

#include "real.h"

typedef float lane;
// These headers need all of the above.
#include "box_sizes.h"
#include "extended.h"
#include "neighbours.h"
#include "point.h"

enum { WINDOW = 8 };

// The nearest to particle i among the WINDOW particles on each side of it along the Morton curve.
INLINE Neighbours neighbours_of(global const float4* particles, uint count, uint i, bool massive_only) {
  const Point own = particle_at(particles, i);
  Neighbours found = no_neighbours();
#pragma unroll
  for (int k = -WINDOW; k <= WINDOW; ++k) {
    if (k == 0 || i + k >= count) continue;
    const Point other = particle_at(particles, i + k);
    const float3 d = separation(other, own);
    if (!massive_only || other.at.w > 0) add_neighbour(&found, d.x * d.x + d.y * d.y + d.z * d.z, other.at.w);
  }
  return found;
}

// Writes each sorted particle's smoothing length, which is the distance to the fourth nearest of those
// neighbours, or 0 if it has too few. One work-item takes each of the worker's own among `all` the
// particles.
kernel void smoothing_lengths(global const float4* restrict particles, uint all, uint first, uint count,
                              global float* restrict lengths) {
  if (get_global_id(0) >= count) return;
  const uint i = first + get_global_id(0);
  const float squared = neighbours_of(particles, all, i, false).squares[3];
  lengths[i] = squared < INFINITY ? sqrt(squared) : 0;
}

// Writes the quad of neighbours.h for each row, from `all` the sorted particles. A row that is not the
// worker's own gets no neighbours. One work-item takes each row.
kernel void find_neighbours(uint rows, global const uint* restrict places, uint first, uint count,
                            global const float4* restrict particles, uint all, global float4* restrict out) {
  const uint row = get_global_id(0);
  if (row >= rows) return;
  const Neighbours found =
      places[row] - first < count ? neighbours_of(particles, all, places[row], true) : no_neighbours();
  out[row] = (float4)(found.squares[0], found.squares[3], found.mass, 0);
}

// Writes the size of each own particle's acceleration to its row, for the MAC of the next walk. One work-item
// takes each row.
kernel void record_acceleration_sizes(uint rows, global const uint* restrict places, uint first, uint count,
                                      global const float4* restrict sorted_forces, float2 limits,
                                      global float* restrict acceleration_sizes) {
  const uint row = get_global_id(0);
  if (row < rows && places[row] - first < count)
    acceleration_sizes[row] = size_for_errors(length(sorted_forces[places[row]].xyz), limits);
}

// Copies the forces and smoothing lengths from sorted order back to the rows. A row that is not the worker's
// own gets 0. One work-item takes each row.
kernel void scatter_results(uint rows, global const uint* restrict places, uint first, uint count,
                            global const float4* restrict sorted_forces,
                            global const float* restrict sorted_lengths, global float4* restrict forces,
                            global float* restrict smoothing) {
  const uint row = get_global_id(0);
  if (row >= rows) return;
  const uint place = places[row];
  const bool own = place - first < count;
  forces[row] = own ? sorted_forces[place] : 0;
  smoothing[row] = own ? sorted_lengths[place] : 0;
}
