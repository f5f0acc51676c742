// Measures a device's peak arithmetic rate and memory bandwidth, with which the benchmark compares its cases.
#include "real.h"

// Each work-item does multiply-adds on CHAINS independent vectors, which are enough to hide the latency and
// few enough for the registers. With a factor and a term of 1, its result is 16 * CHAINS * rounds more than
// with no rounds.
kernel void multiply_add(global float* results, float factor, float term, uint rounds) {
  const float16 lanes = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  float16 x[CHAINS];
#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) x[chain] = lanes + (float)(16 * chain + get_global_id(0) % 2);
#pragma unroll 16
  for (uint round = 0; round < rounds; ++round) {
#pragma unroll
    for (int chain = 0; chain < CHAINS; ++chain) x[chain] = MULADD(x[chain], (float16)factor, (float16)term);
  }
#pragma unroll
  for (int chain = 1; chain < CHAINS; ++chain) x[0] += x[chain];
  const float4 sum = x[0].s0123 + x[0].s4567 + x[0].s89ab + x[0].scdef;
  results[get_global_id(0)] = sum.x + sum.y + sum.z + sum.w;
}

// Each work-item reads and writes one quad.
kernel void count_up(global uint4* quads) {
  quads[get_global_id(0)] += 1;
}
