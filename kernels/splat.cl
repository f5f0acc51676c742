// Particles to light.
//
// Light is summed in 64-bit fixed point, so the order of particles does not matter. It lands in a pyramid of
// images, each half the size of the last, with a margin of one cell all round and three sums a cell.
// levels[k] holds level k's width, height and first cell, margins included.
#include "constants.h"
#include "real.h"

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
static inline void add_light(global ulong* sum, uint light) {
  atom_add(sum, (ulong)light);
}
#else
static inline void add_light(global ulong* sum, uint light) {
  global uint* words = (global uint*)sum;
  if (atomic_add(words, light) > UINT_MAX - light) atomic_inc(words + 1);
}
#endif

// A number in [0, 1) that depends only on the particle and the purpose.
static inline float chance(uint particle, uint purpose) {
  uint bits = (particle + 1) * 0x9e3779b1U + purpose * 0x85ebca6bU;
  bits = (bits ^ (bits >> 16)) * 0x7feb352dU;
  bits = (bits ^ (bits >> 15)) * 0x846ca68bU;
  return (float)((bits ^ (bits >> 16)) >> 8) * 0x1p-24F;
}

// Shares `light` among the four nearest cells of the level whose cells are about `radius` pixels wide.
static inline void deposit(global ulong* pyramid, constant uint4* levels, float2 pixel, float radius,
                           float3 light) {
  const int level = clamp((as_int(radius) >> 23) - 127, 0, PYRAMID_LEVELS - 1);
  const uint4 shape = levels[level];
  const float2 place = pixel / (float)(1 << level) + 0.5F;
  if (!(place.x >= 0 && place.y >= 0 && place.x < shape.x - 1 && place.y < shape.y - 1)) return;
  const uint x = (uint)place.x;
  const uint y = (uint)place.y;
  const float2 beyond = place - (float2)(x, y);
  // Under 2^32 a deposit, a sum has room for 2^32 deposits.
  light = fmin(light, 0x1p31F);
#pragma unroll
  for (uint corner = 0; corner < 4; ++corner) {
    const float3 part =
        light * ((corner & 1 ? beyond.x : 1 - beyond.x) * (corner & 2 ? beyond.y : 1 - beyond.y));
    global ulong* cell = pyramid + 3 * (size_t)(shape.z + (y + corner / 2) * shape.x + x + corner % 2);
    add_light(cell, (uint)part.x);
    add_light(cell + 1, (uint)part.y);
    add_light(cell + 2, (uint)part.z);
  }
}

// One item a particle. Each is a soft glow, and some are a crisp star as well.
//
// eye.w is the distance at which a particle has its nominal light. right.w and up.w are the image's centre
// and forward.w its focal length, in pixels. A component has two palette entries: its colour times the light
// of one particle, with how much star colours vary; then its glow radius for particles with no smoothing
// length, the fraction of particles that are stars, the light of a star relative to a glow, and the inverse
// of its mean mass.
kernel void splat(global const real4* restrict positions, global const uint2* restrict labels,
                  global const float* restrict smoothing, uint count, constant float4* palette, float4 eye,
                  float4 right, float4 up, float4 forward, constant uint4* levels, global ulong* pyramid) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const float4 particle = convert_float4(positions[i]);
  const float3 offset = particle.xyz - eye.xyz;
  const float depth = dot(offset, forward.xyz);
  if (!(depth > 0.02F * eye.w)) return;
  const float zoom = forward.w / depth;
  const float2 pixel = (float2)(right.w + dot(offset, right.xyz) * zoom, up.w + dot(offset, up.xyz) * zoom);

  const uint2 label = labels[i];
  const float4 colour = palette[2 * (label.y & 0xff)];
  const float4 shape = palette[2 * (label.y & 0xff) + 1];
  const float nearness = fmin(eye.w / depth, 3.0F);
  const float3 light = colour.xyz * (nearness * nearness * clamp(sqrt(particle.w * shape.w), 0.3F, 4.0F));

  // Glows of many sizes overlap into a smooth haze.
  const float spread = chance(label.x, 0);
  const float glow = smoothing[i] > 0 ? 1.3F * smoothing[i] : shape.x;
  deposit(pyramid, levels, pixel, glow * zoom * (1 + 3 * spread * spread), light);

  if (chance(label.x, 1) < shape.y) {
    // Few stars are bright. The mean of this factor is 1.
    const float rank = chance(label.x, 2) + 0.002F;
    const float brightness = 0.31F / sqrt(rank * sqrt(rank));
    const float warmth = colour.w * (2 * chance(label.x, 3) - 1);
    const float3 tint = (float3)(1 + warmth, 1, 1 - warmth);
    const float size = up.w * (brightness > 6 ? 1 / 260.0F : 1 / 520.0F);
    deposit(pyramid, levels, pixel, size, light * tint * (brightness * shape.z));
  }
}

// A cell's own light, which is then cleared for the next frame, plus its part of the next coarser level's.
static inline float4 collect(global ulong* pyramid, global const float4* flattened, constant uint4* levels,
                             uint level, uint x, uint y, float scale) {
  global ulong* cell = pyramid + 3 * (size_t)(levels[level].z + y * levels[level].x + x);
  float4 light = 0;
  if (cell[0] | cell[1] | cell[2]) {
    light = (float4)((float)cell[0], (float)cell[1], (float)cell[2], 0) * scale;
    cell[0] = cell[1] = cell[2] = 0;
  }
  if (level + 1 == PYRAMID_LEVELS) return light;

  const uint4 coarse = levels[level + 1];
  global const float4* below = flattened + (coarse.z - levels[1].z) + y / 2 * coarse.x + x / 2;
  const float across = x % 2 ? 0.75F : 0.25F;
  const float along = y % 2 ? 0.75F : 0.25F;
  return light + (below[0] * (1 - across) + below[1] * across) * (1 - along) +
         (below[coarse.x] * (1 - across) + below[coarse.x + 1] * across) * along;
}

// One item a cell of a level above 0, coarsest level first. `flattened` is laid out as those levels are.
// `scale` turns a sum of this level into light per pixel.
kernel void flatten_level(global ulong* restrict pyramid, global float4* flattened, constant uint4* levels,
                          uint level, float scale) {
  const uint x = get_global_id(0);
  const uint y = get_global_id(1);
  const uint4 shape = levels[level];
  if (x >= shape.x) return;
  flattened[shape.z - levels[1].z + y * shape.x + x] =
      collect(pyramid, flattened, levels, level, x, y, scale);
}

// One item a cell of level 0. Writes the image without its margin, as RGBA halves, bottom row first.
kernel void flatten_image(global ulong* restrict pyramid, global const float4* restrict flattened,
                          constant uint4* levels, float scale, global half* restrict image) {
  const uint x = get_global_id(0);
  const uint y = get_global_id(1);
  const uint4 shape = levels[0];
  if (x >= shape.x) return;
  const float4 light = collect(pyramid, flattened, levels, 0, x, y, scale);
  if (x == 0 || y == 0 || x == shape.x - 1 || y == shape.y - 1) return;
  vstore_half4(fmin(light, 65504.0F), (y - 1) * (shape.x - 2) + x - 1, image);
}
