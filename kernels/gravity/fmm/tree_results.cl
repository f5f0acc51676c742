// What is read off the sorted particles and their forces.

#include "real.h"

typedef float lane;
// These depend on all of the above.
#include "extended.h"
#include "morton.h"
#include "neighbours.h"
#include "point.h"

enum { WINDOW = 8 };

// Among a particle's neighbours along the curve.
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

// The distance to the fourth nearest of them. One item a particle.
kernel void smoothing_lengths(global const float4* restrict particles, uint count,
                              global float* restrict lengths) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const float squared = neighbours_of(particles, count, i, false).squares[3];
  lengths[i] = squared < INFINITY ? sqrt(squared) : 0;
}

// For the rows that are among the `count` sorted particles from `first`; the others get none. One item a row.
kernel void find_neighbours(uint rows, global const uint* restrict places, uint first, uint count,
                            global const float4* restrict particles, uint all, global float4* restrict out) {
  const uint row = get_global_id(0);
  if (row >= rows) return;
  const Neighbours found =
      places[row] - first < count ? neighbours_of(particles, all, places[row], true) : no_neighbours();
  out[row] = (float4)(found.squares[0], found.squares[3], found.mass, 0);
}

// Sets the size of each row's acceleration. One item a sorted particle, from `first`.
kernel void record_strengths(global const Key* restrict keys, global const float4* restrict sorted_forces,
                             uint first, uint count, global float* restrict strengths) {
  const uint i = first + get_global_id(0);
  if (get_global_id(0) < count) strengths[keys[i].s3] = length(sorted_forces[i].xyz);
}

// For the rows that are among the `count` sorted particles from `first`; the others get 0. One item a row.
kernel void deliver(uint rows, global const uint* restrict places, uint first, uint count,
                    global const float4* restrict sorted_forces, global const float* restrict sorted_lengths,
                    global float4* restrict forces, global float* restrict smoothing) {
  const uint row = get_global_id(0);
  if (row >= rows) return;
  const uint place = places[row];
  const bool own = place - first < count;
  forces[row] = own ? sorted_forces[place] : 0;
  smoothing[row] = own ? sorted_lengths[place] : 0;
}
