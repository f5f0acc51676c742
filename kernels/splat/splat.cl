// Particles to light.
//
// Light is summed in 64-bit fixed point, so the order of particles does not matter. It lands in a pyramid of
// images, each half the size of the last, with a margin all round and three sums a cell. levels[k] holds
// level k's width, height and first cell, margins included, and the number of the coarsest level.
#include "constants.h"
#include "particle_hash.h"
#include "projection.h"
#include "real.h"

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
static inline void add_light(global ulong* sum, float light) {
  if (light >= 1) atom_add(sum, (ulong)light);
}
#else
static inline void add_light(global ulong* sum, float light) {
  global uint* words = (global uint*)sum;
  const uint low = (uint)(ulong)light;
  const uint high = (uint)((ulong)light >> 32) + (atomic_add(words, low) > UINT_MAX - low ? 1 : 0);
  if (high > 0) atomic_add(words + 1, high);
}
#endif

static inline void add_to_cell(global ulong* pyramid, uint4 level, uint x, uint y, float3 light) {
  global ulong* cell = pyramid + 3 * (size_t)(level.z + y * level.x + x);
  add_light(cell, light.x);
  add_light(cell + 1, light.y);
  add_light(cell + 2, light.z);
}

// Shares `light` among the four nearest cells. If `lots` are not negative, they choose one of those instead.
static inline void deposit_on(global ulong* pyramid, constant uint4* levels, int number, float2 pixel,
                              float3 light, float2 lots) {
  const uint4 level = levels[number];
  const float2 place = pixel * as_float((127 - number) << 23) + (PYRAMID_MARGIN - 0.5F);
  if (!(place.x >= 0 && place.y >= 0 && place.x < level.x - 1 && place.y < level.y - 1)) return;
  const uint x = (uint)place.x;
  const uint y = (uint)place.y;
  const float2 beyond = place - (float2)(x, y);
  if (lots.x >= 0) {
    add_to_cell(pyramid, level, x + (beyond.x > lots.x ? 1 : 0), y + (beyond.y > lots.y ? 1 : 0), light);
    return;
  }
#pragma unroll
  for (uint corner = 0; corner < 4; ++corner) {
    add_to_cell(pyramid, level, x + corner % 2, y + corner / 2,
                light * ((corner & 1 ? beyond.x : 1 - beyond.x) * (corner & 2 ? beyond.y : 1 - beyond.y)));
  }
}

// Shares `light` among the nine nearest cells, by a quadratic spline. Its width does not depend on where it
// falls, so a moving star does not twinkle.
static inline void deposit_evenly(global ulong* pyramid, constant uint4* levels, int number, float2 pixel,
                                  float3 light) {
  const uint4 level = levels[number];
  const float2 place = pixel * as_float((127 - number) << 23) + (PYRAMID_MARGIN - 1.0F);
  if (!(place.x >= 0 && place.y >= 0 && place.x < level.x - 2 && place.y < level.y - 2)) return;
  const uint x = (uint)place.x;
  const uint y = (uint)place.y;
  const float2 beyond = place - (float2)(x, y);
  const float2 parts[3] = {(1 - beyond) * (1 - beyond) / 2, 0.5F + beyond * (1 - beyond),
                           beyond * beyond / 2};
  for (uint row = 0; row < 3; ++row) {
#pragma unroll
    for (uint column = 0; column < 3; ++column)
      add_to_cell(pyramid, level, x + column, y + row, light * (parts[column].x * parts[row].y));
  }
}

// Spreads `light` over about `width` pixels, as a standard deviation. Level 0 gives half a pixel, and level k
// above it 2^k. A crowd needs less care than a few: see constants.h.
static inline void deposit(global ulong* pyramid, constant uint4* levels, float2 pixel, float width,
                           float3 light, uint care, uint particle) {
  const float doublings = (float)(as_int(width) - as_int(1.0F)) * 0x1p-23F;
  const float height = clamp(width < 2 ? (width - 0.5F) / 1.5F : doublings, 0.0F, (float)levels[0].w);
  const int below = (int)height;
  const float above = height - (float)below;
  if (care == CARE_BLENDED) {
    deposit_evenly(pyramid, levels, below, pixel, light * (1 - above));
    if (above > 0) deposit_evenly(pyramid, levels, below + 1, pixel, light * above);
    return;
  }
  const uint bits = lot(particle, 4);
  const float3 lots = ((float3)(bits & 1023, (bits >> 10) & 1023, bits >> 22) + 0.5F) * 0x1p-10F;
  deposit_on(pyramid, levels, below + (above > lots.z ? 1 : 0), pixel, light,
             care == CARE_ONE_CELL ? lots.xy : (float2)(-1));
}

// What Splatter makes of a Brush.
typedef struct {
  float low;           // The quantity at the start of the colour map.
  float inverse_span;  // Both are in logarithms to base 2, but for speed.
  float smoothing;     // Widths for a smoothing length.
  float more_stars;    // A factor on their number, which grows as the camera closes in.
  float star_gain;
  float lead;  // The time by which particles are drawn ahead.
  float mass_scale;
  float subset;  // The part of the glows that is drawn.
  uint quantity;
  uint care;
  uint bodies;
  uint spheres;  // They follow the palette's components.
} Brush;

static inline bool is_behind(float4 sphere, float3 particle, float3 eye) {
  const float3 way = eye - particle;
  const float3 offset = sphere.xyz - particle;
  const float along = dot(offset, way) / dot(way, way);
  const float3 miss = offset - along * way;
  return along > 0 && along < 1 && dot(miss, miss) < sphere.w * sphere.w;
}

// One item a particle. Each is a soft glow, and some are a crisp star as well. For a quantity, the first two
// sums divide the light in the ratio of its place on the colour map.
//
// A component, or a body, has two palette entries: its colour times the light of one particle, with how much
// star colours vary; then its glow's width for particles with no smoothing length, the fraction of particles
// that are stars, the light of a star relative to a glow, and the inverse of its mean mass.
kernel void splat(global const real4* restrict positions, global const real4* restrict velocities,
                  global const real4* restrict forces, global const uint2* restrict labels,
                  global const float* restrict smoothing, uint count, constant float4* palette,
                  constant Brush* brush, float4 eye, float4 right, float4 up, float4 forward,
                  constant uint4* levels, global ulong* pyramid) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint2 label = labels[i];
  const uint entry = brush->bodies ? label.x : label.y & 0xff;
  const float4 colour = palette[2 * entry];
  const float4 shape = palette[2 * entry + 1];
  const float star_fraction = fmin(shape.y * brush->more_stars, 1.0F);
  const float star_lot = chance(label.x, 1);
  const bool body = brush->bodies || shape.y < 0;
  const bool glows = brush->subset == 1 || shape.y < 0 || chance(label.x, 5) < brush->subset;
  if (colour.x + colour.y + colour.z == 0 || !(glows || star_lot < star_fraction)) return;

  float4 particle = convert_float4(positions[i]);
  if (brush->lead != 0)
    particle.xyz +=
        brush->lead * (convert_float4(velocities[i]).xyz + brush->lead / 2 * convert_float4(forces[i]).xyz);
  const float4 seen = project(particle.xyz, eye, right, up, forward);
  if (!(seen.w > 0)) return;
  for (uint k = 0; k < brush->spheres; ++k) {
    if (is_behind(palette[2 * PALETTE_COMPONENTS + k], particle.xyz, eye.xyz)) return;
  }
  const float h = smoothing[i];
  const float width =
      shape.y < 0 ? 0 : (h > 0 || brush->smoothing == 0 ? brush->smoothing * h : shape.x) * seen.z;
  if (brush->quantity == SHOW_PROJECTION) {
    if (glows)
      deposit(pyramid, levels, seen.xy, width,
              (float3)(particle.w * brush->mass_scale / (shape.y < 0 ? 1 : brush->subset), 0, 0), brush->care,
              label.x);
    return;
  }

  const float nearness = fmin(seen.z * eye.w / fabs(forward.w), 3.0F);
  float3 light = colour.xyz * (seen.w * nearness * nearness * clamp(sqrt(particle.w * shape.w), 0.3F, 4.0F));
  if (brush->quantity != SHOW_COLOUR) {
    const float value = brush->quantity == SHOW_SPEED ? length(convert_float4(velocities[i]).xyz)
                        : brush->quantity == SHOW_MASS
                            ? log2(particle.w)
                            : -3 * log2(h) - log2(shape.w > 0 ? shape.w : INFINITY);
    const float place = fmin(fmax((value - brush->low) * brush->inverse_span, 0.0F), 1.0F);
    light = dot(light, (float3)(0.2126F, 0.7152F, 0.0722F)) * (float3)(place, 1 - place, 0);
  }
  if (body) {
    // Ever wider and fainter, so that no rim shows.
    for (int halo = 0; halo < 4; ++halo, light *= 0.3F)
      deposit(pyramid, levels, seen.xy, shape.x * up.w * (float)(1 << halo), light * 0.7F, CARE_BLENDED, 0);
    return;
  }

  if (glows) {
    // Glows of many sizes keep the detail of the narrow and the evenness of the wide.
    const float spread = chance(label.x, 0);
    const float widest = (float)(1 << levels[0].w);
    const float wide = width * (1 + 2.5F * spread * spread);
    // One that outgrows the pyramid still fades as it should.
    const float kept = wide > widest ? widest * widest / (wide * wide) : 1;
    deposit(pyramid, levels, seen.xy, wide, light * (kept / brush->subset), brush->care, label.x);
  }
  if (star_lot < star_fraction) {
    // Few stars are bright. The faintest fade out, so none appears suddenly when their number grows.
    const float rank = star_lot / star_fraction + 0.0005F;
    const float brightness =
        0.31F / sqrt(rank * sqrt(rank)) - (star_fraction < 1 ? 0.3F : 0.3F / (shape.y * brush->more_stars));
    const float warmth = brush->quantity == SHOW_COLOUR ? colour.w * (2 * chance(label.x, 3) - 1) : 0;
    const float3 tint = (float3)(1 + warmth, 1, 1 - warmth);
    deposit(pyramid, levels, seen.xy, up.w * (1 + 0.02F * fmin(brightness, 50.0F)) / 1000,
            light * tint * (brightness * shape.z * brush->star_gain * shape.y / star_fraction), CARE_BLENDED,
            0);
  }
}
