// Splats particles into an image pyramid.
//
// Light is summed in 64-bit fixed point, so the order of the particles does not matter. Each level of the
// pyramid is half the size of the last, with a margin all round and three sums in each cell. levels[k] holds
// level k's width, height and first cell, margins included, and the number of the coarsest level.
#include "constants.h"
#include "particle_hash.h"
#include "projection.h"
#include "real.h"

#include "marks.h"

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

// Shares `light` among the four nearest cells, by cloud-in-cell weights. If the random `draws` are not
// negative, they choose one of those cells to get it all.
static inline void deposit_on(global ulong* pyramid, constant uint4* levels, int number, float2 pixel,
                              float3 light, float2 draws) {
  const uint4 level = levels[number];
  const float2 place = pixel * as_float((127 - number) << 23) + (PYRAMID_MARGIN - 0.5F);
  if (!(place.x >= 0 && place.y >= 0 && place.x < level.x - 1 && place.y < level.y - 1)) return;
  const uint x = (uint)place.x;
  const uint y = (uint)place.y;
  const float2 beyond = place - (float2)(x, y);
  if (draws.x >= 0) {
    add_to_cell(pyramid, level, x + (beyond.x > draws.x ? 1 : 0), y + (beyond.y > draws.y ? 1 : 0), light);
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

// The radius at which Wendland's function ends, in standard deviations.
#define WENDLAND_RADIUS 3.7947F
// About 3% of the stars are brighter than this.
#define BRIGHT_STAR 4.0F

// Wendland's C2 function of an offset in units of its radius. It is not normalised.
static inline float wendland(float2 offset) {
  const float inside = fmax(1 - sqrt(dot(offset, offset)), 0.0F);
  return inside * inside * inside * inside * (5 - 4 * inside);
}

// Shares `light` among the cells of a disc, with a standard deviation of `width` cells, which must be at
// least a half. A spline ends in a square, which shows when the light is far above saturation. This stays
// round, but it touches 45 times the square of `width` cells, so it is only for the few brightest things.
static inline void deposit_round(global ulong* pyramid, constant uint4* levels, int number, float2 pixel,
                                 float width, float3 light) {
  const uint4 level = levels[number];
  const float2 place = pixel * as_float((127 - number) << 23) + (PYRAMID_MARGIN - 0.5F);
  const float radius = WENDLAND_RADIUS * width;
  if (!(place.x > -radius && place.y > -radius && place.x < level.x + radius && place.y < level.y + radius))
    return;
  const int2 first = convert_int2(ceil(place - radius));
  const int2 last = convert_int2(floor(place + radius));
  const float scale = 1 / radius;
  float sum = 0;
  for (int y = first.y; y <= last.y; ++y) {
    for (int x = first.x; x <= last.x; ++x) sum += wendland(((float2)(x, y) - place) * scale);
  }
  light /= sum;
  for (int y = max(first.y, 0); y <= min(last.y, (int)level.y - 1); ++y) {
    for (int x = max(first.x, 0); x <= min(last.x, (int)level.x - 1); ++x)
      add_to_cell(pyramid, level, x, y, light * wendland(((float2)(x, y) - place) * scale));
  }
}

// Returns the level, with a fraction, that spreads light over `width` pixels, as a standard deviation. Level
// 0 gives half a pixel, and level k above it gives 2^k.
static inline float height_for(constant uint4* levels, float width) {
  const float doublings = (float)(as_int(width) - as_int(1.0F)) * 0x1p-23F;
  return clamp(width < 2 ? (width - 0.5F) / 1.5F : doublings, 0.0F, (float)levels[0].w);
}

// Spreads `light` over about `width` pixels. constants.h describes the modes.
static inline void deposit(global ulong* pyramid, constant uint4* levels, float2 pixel, float width,
                           float3 light, uint deposit_mode, uint particle) {
  const float height = height_for(levels, width);
  const int below = (int)height;
  const float above = height - (float)below;
  if (deposit_mode == DEPOSIT_BLENDED) {
    deposit_evenly(pyramid, levels, below, pixel, light * (1 - above));
    if (above > 0) deposit_evenly(pyramid, levels, below + 1, pixel, light * above);
    return;
  }
  const uint bits = particle_hash(particle, 4);
  const float3 draws = ((float3)(bits & 1023, (bits >> 10) & 1023, bits >> 22) + 0.5F) * 0x1p-10F;
  deposit_on(pyramid, levels, below + (above > draws.z ? 1 : 0), pixel, light,
             deposit_mode == DEPOSIT_ONE_CELL ? draws.xy : (float2)(-1));
}

// Spreads a star over two levels, as DEPOSIT_BLENDED does. A bright star has discs in place of the splines.
// They start as wide as the splines, so that it does not jump as it brightens.
static inline void deposit_star(global ulong* pyramid, constant uint4* levels, float2 pixel, float width,
                                float brightness, float3 light) {
  if (brightness <= BRIGHT_STAR) {
    deposit(pyramid, levels, pixel, width, light, DEPOSIT_BLENDED, 0);
    return;
  }
  const float height = height_for(levels, width);
  const int below = (int)height;
  const float above = height - (float)below;
  const float cells = 0.8F - 0.3F * BRIGHT_STAR / brightness;
  deposit_round(pyramid, levels, below, pixel, cells, light * (1 - above));
  if (above > 0) deposit_round(pyramid, levels, below + 1, pixel, cells, light * above);
}

// Spreads a body as four round glows, each wider and fainter than the last, so that no rim shows. The first
// is `width` pixels wide. Each goes to a level whose cells are too small to show in its shape.
static inline void deposit_body(global ulong* pyramid, constant uint4* levels, float2 pixel, float width,
                                float3 light) {
  int number = 0;
  float cells = fmax(width, 0.7F);
  for (int halo = 0; halo < 4; ++halo, cells *= 2, light *= 0.3F) {
    for (; cells >= 3 && number < (int)levels[0].w; cells /= 2) ++number;
    // Flattening adds a variance of three quarters of a cell to the levels above 0.
    deposit_round(pyramid, levels, number, pixel, sqrt(cells * cells - (number > 0 ? 0.75F : 0)),
                  light * 0.7F);
  }
}

// This must match SplatParameters in compute/splat/splat_parameters.hpp, which describes the members.
typedef struct {
  float low;
  float inverse_span;
  float smoothing;
  float more_stars;
  float star_gain;
  float lead;
  float mass_scale;
  float subset;
  uint quantity;
  uint deposit_mode;
  uint bodies;
  uint spheres;
  float untagged_gain;
  float tag_colours[3 * MOST_TAGS];
} SplatParameters;

// Whether a sphere, with its radius in w, hides a particle from the eye.
static inline bool is_behind(float4 sphere, float3 particle, float3 eye) {
  const float3 to_eye = eye - particle;
  const float3 offset = sphere.xyz - particle;
  const float along = dot(offset, to_eye) / dot(to_eye, to_eye);
  const float3 miss = offset - along * to_eye;
  return along > 0 && along < 1 && dot(miss, miss) < sphere.w * sphere.w;
}

// Adds each particle's light to the pyramid. One work-item takes each particle. Each is drawn as a soft glow,
// and some as a sharp star as well. For a quantity, the first two sums divide the light in the ratio of its
// place on the colour map.
//
// The palette has two quads for each component, or for each of a few bodies, laid out as Appearance in
// compute/splat/palette.hpp. The spheres that hide particles follow them.
kernel void splat(global const real4* restrict positions, global const real4* restrict velocities,
                  global const real4* restrict forces, global const uint2* restrict labels,
                  global const float* restrict smoothing, uint count, constant float4* palette,
                  constant SplatParameters* parameters, float4 eye, float4 right, float4 up, float4 forward,
                  float2 bounds, global const uint* restrict tags, global const float* restrict values,
                  uint4 filter, constant uint4* levels, global ulong* pyramid) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint2 label = labels[i];
  const uint entry = parameters->bodies ? label.x : label.y & 0xff;
  const int tag = mark_of(label.x, tags, values, filter);
  if (tag == LEFT_OUT) return;
  float4 colour = palette[2 * entry];
  if (tag != UNTAGGED) {
    constant float* own = parameters->tag_colours + 3 * tag;
    colour = (float4)(own[0], own[1], own[2], 0) * dot(colour.xyz, (float3)(0.2126F, 0.7152F, 0.0722F));
  } else if (filter.y != 0) {
    colour.xyz *= parameters->untagged_gain;
  }
  const float4 shape = palette[2 * entry + 1];
  const float star_fraction = fmin(shape.y * parameters->more_stars, 1.0F);
  const float star_draw = chance(label.x, 1);
  const bool body = parameters->bodies || shape.y < 0;
  const bool glows = parameters->subset == 1 || shape.y < 0 || chance(label.x, 5) < parameters->subset;
  if (colour.x + colour.y + colour.z == 0 || !(glows || star_draw < star_fraction)) return;

  float4 particle = convert_float4(positions[i]);
  if (parameters->lead != 0)
    particle.xyz += parameters->lead * (convert_float4(velocities[i]).xyz +
                                        parameters->lead / 2 * convert_float4(forces[i]).xyz);
  float3 place = particle.xyz;
  if (!bring_into_view(&place, eye, forward, bounds)) return;
  const float4 seen = project(place, eye, right, up, forward);
  if (!(seen.w > 0)) return;
  for (uint k = 0; k < parameters->spheres; ++k) {
    if (is_behind(palette[2 * PALETTE_COMPONENTS + k], particle.xyz, eye.xyz)) return;
  }
  const float h = smoothing[i];
  const float width =
      shape.y < 0 ? 0 : (h > 0 || parameters->smoothing == 0 ? parameters->smoothing * h : shape.x) * seen.z;
  if (parameters->quantity == SHOW_PROJECTION) {
    const float3 mass =
        (float3)(particle.w * parameters->mass_scale / (shape.y < 0 ? 1 : parameters->subset), 0, 0);
    // A few bodies are not samples of a smooth distribution, so each is a small disc.
    if (glows && parameters->bodies && parameters->smoothing > 0) {
      deposit_round(pyramid, levels, 0, seen.xy, 1.5F, mass);
    } else if (glows) {
      deposit(pyramid, levels, seen.xy, width, mass, parameters->deposit_mode, label.x);
    }
    return;
  }

  const float nearness = fmin(seen.z * eye.w / fabs(forward.w), 3.0F);
  float3 light = colour.xyz * (seen.w * nearness * nearness * clamp(sqrt(particle.w * shape.w), 0.3F, 4.0F));
  if (parameters->quantity != SHOW_COLOUR) {
    const float value = parameters->quantity == SHOW_FIELD       ? values[label.x]
                        : parameters->quantity == SHOW_LOG_FIELD ? log2(fmax(values[label.x], FLT_MIN))
                        : parameters->quantity == SHOW_SPEED     ? length(convert_float4(velocities[i]).xyz)
                        : parameters->quantity == SHOW_MASS
                            ? log2(particle.w)
                            : -3 * log2(h) - log2(shape.w > 0 ? shape.w : INFINITY);
    const float on_map = fmin(fmax((value - parameters->low) * parameters->inverse_span, 0.0F), 1.0F);
    light = dot(light, (float3)(0.2126F, 0.7152F, 0.0722F)) * (float3)(on_map, 1 - on_map, 0);
  }
  if (body) {
    deposit_body(pyramid, levels, seen.xy, shape.x * up.w, light);
    return;
  }

  if (glows) {
    // Glows of many sizes keep the detail of the narrow and the evenness of the wide.
    const float spread = chance(label.x, 0);
    const float widest = (float)(1 << levels[0].w);
    const float wide = width * (1 + 2.5F * spread * spread);
    // A glow that is wider than the coarsest level is dimmed, so that its surface brightness stays right.
    const float kept = wide > widest ? widest * widest / (wide * wide) : 1;
    deposit(pyramid, levels, seen.xy, wide, light * (kept / parameters->subset), parameters->deposit_mode,
            label.x);
  }
  if (star_draw < star_fraction) {
    // Few stars are bright. The faintest fade out, so none appears suddenly when their number grows.
    const float rank = star_draw / star_fraction + 0.0005F;
    const float brightness = 0.31F / sqrt(rank * sqrt(rank)) -
                             (star_fraction < 1 ? 0.3F : 0.3F / (shape.y * parameters->more_stars));
    const float warmth = parameters->quantity == SHOW_COLOUR ? colour.w * (2 * chance(label.x, 3) - 1) : 0;
    const float3 tint = (float3)(1 + warmth, 1, 1 - warmth);
    deposit_star(pyramid, levels, seen.xy, up.w * (1 + 0.02F * fmin(brightness, 50.0F)) / 1000, brightness,
                 light * tint * (brightness * shape.z * parameters->star_gain * shape.y / star_fraction));
  }
}
