// What is read off the sorted particles and their forces.

enum { WINDOW = 8 };

// The distance to the fourth nearest of a particle's neighbours along the curve. One item a particle.
kernel void smoothing_lengths(global const float4* restrict particles, uint count,
                              global float* restrict lengths) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const float3 at = particles[i].xyz;
  float4 nearest = INFINITY;
#pragma unroll
  for (int k = -WINDOW; k <= WINDOW; ++k) {
    if (k == 0 || i + k >= count) continue;
    const float3 d = particles[i + k].xyz - at;
    const float squared = d.x * d.x + d.y * d.y + d.z * d.z;
    nearest = min(nearest, max((float4)(0, nearest.xyz), squared));
  }
  lengths[i] = nearest.w < INFINITY ? sqrt(nearest.w) : 0;
}

// Sets the size of each row's acceleration. One item a sorted particle, from `first`.
kernel void record_strengths(global const uint4* restrict keys, global const float4* restrict sorted_forces,
                             uint first, uint count, global float* restrict strengths) {
  const uint i = first + get_global_id(0);
  if (get_global_id(0) < count) strengths[keys[i].w] = length(sorted_forces[i].xyz);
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
