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

// Sets the size of each row's acceleration. One item a particle.
kernel void record_strengths(global const uint4* restrict keys, global const float4* restrict sorted_forces,
                             uint count, global float* restrict strengths) {
  const uint i = get_global_id(0);
  if (i < count) strengths[keys[i].w] = length(sorted_forces[i].xyz);
}

// One item a target.
kernel void deliver(global const uint* restrict targets, uint count, global const uint* restrict places,
                    global const float4* restrict sorted_forces, global const float* restrict sorted_lengths,
                    global float4* restrict forces, global float* restrict smoothing) {
  const uint target = get_global_id(0);
  if (target >= count) return;
  const uint place = places[targets[target]];
  forces[target] = sorted_forces[place];
  smoothing[target] = sorted_lengths[place];
}

// Of the share's forces against `truths`, at the rows `targets`. One item a target.
kernel void relative_errors(global const uint* restrict targets, uint count,
                            global const float4* restrict truths, global const float4* restrict forces,
                            uint first_row, global float* restrict errors) {
  const uint target = get_global_id(0);
  if (target >= count) return;
  const float miss = length(forces[targets[target] - first_row].xyz - truths[target].xyz);
  errors[target] = miss == 0 ? 0 : miss / length(truths[target].xyz);
}
