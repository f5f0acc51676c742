// Collapses the image pyramid of splat.cl into one image, from the coarsest level to the finest. Each level
// adds the next coarser one to its own sums, and is then blurred, which makes a glow round wherever it falls
// among the cells. `blurred` holds the levels above 0 as floats, in the pyramid's layout. The pyramid is all
// zeros again afterwards.
#include "constants.h"

// Returns a cell's own light plus the next coarser level's, interpolated, and clears the cell for the next
// frame. `scale` turns a sum of this level into light per pixel.
static inline float4 collect(global ulong* pyramid, global const float4* blurred, constant uint4* levels,
                             uint level, uint x, uint y, float scale) {
  global ulong* cell = pyramid + 3 * (size_t)(levels[level].z + y * levels[level].x + x);
  float4 light = 0;
  if (cell[0] | cell[1] | cell[2]) {
    light = (float4)((float)cell[0], (float)cell[1], (float)cell[2], 0) * scale;
    cell[0] = cell[1] = cell[2] = 0;
  }
  if (level == levels[0].w) return light;

  const uint4 coarse = levels[level + 1];
  global const float4* below = blurred + (coarse.z - levels[1].z) + (y / 2 + PYRAMID_MARGIN / 2) * coarse.x +
                               x / 2 + PYRAMID_MARGIN / 2;
  const float across = x % 2 ? 0.75F : 0.25F;
  const float along = y % 2 ? 0.75F : 0.25F;
  return light + (below[0] * (1 - across) + below[1] * across) * (1 - along) +
         (below[coarse.x] * (1 - across) + below[coarse.x + 1] * across) * along;
}

// Collects a level above 0 into `sharp`. One work-item takes each cell, with x and y as the two dimensions.
kernel void flatten_level(global ulong* restrict pyramid, global const float4* restrict blurred,
                          constant uint4* levels, uint level, float scale, global float4* restrict sharp) {
  const uint x = get_global_id(0);
  const uint y = get_global_id(1);
  if (x < levels[level].x)
    sharp[y * levels[level].x + x] = collect(pyramid, blurred, levels, level, x, y, scale);
}

// Blurs that level with a 3 by 3 filter whose variance is half a cell. Its fourth moments are the same in
// every direction, whereas a binomial filter's heavier corners would make a glow square. One work-item takes
// each cell except the outermost, which no finer level reads.
kernel void blur_level(global const float4* restrict sharp, constant uint4* levels, uint level,
                       global float4* restrict blurred) {
  const uint4 shape = levels[level];
  if (get_global_id(0) + 2 >= shape.x) return;
  const uint cell = (get_global_id(1) + 1) * shape.x + get_global_id(0) + 1;
  global const float4* middle = sharp + cell;
  global const float4* lower = middle - shape.x;
  global const float4* upper = middle + shape.x;
  const float4 plus = lower[0] + middle[-1] + middle[0] + middle[1] + upper[0];
  const float4 corners = lower[-1] + lower[1] + upper[-1] + upper[1];
  blurred[shape.z - levels[1].z + cell] = (4 * plus + corners) * (1.0F / 24);
}

// Returns a value's first 11 bits, which a half holds exactly. It returns 0 where the half would be
// subnormal, since drivers flush those.
static inline float leading_half(float value) {
  return value < 0x1p-14F ? 0 : as_float(as_uint(value) & 0xffffe000U);
}

// Collects level 0, and writes the image without its margin, as RGBA halves, bottom row first. With `wide`,
// three halves hold the first sum alone, in the units of WIDE_STEP, which keeps six digits over twelve
// decades. One work-item takes each cell.
kernel void flatten_image(global ulong* restrict pyramid, global const float4* restrict blurred,
                          constant uint4* levels, float scale, uint wide, global half* restrict image) {
  const uint4 shape = levels[0];
  if (get_global_id(0) >= shape.x) return;
  float4 light = collect(pyramid, blurred, levels, 0, get_global_id(0), get_global_id(1), scale);
  const uint x = get_global_id(0) - PYRAMID_MARGIN;
  const uint y = get_global_id(1) - PYRAMID_MARGIN;
  const uint width = shape.x - 2 * PYRAMID_MARGIN;
  if (x >= width || y >= shape.y - 2 * PYRAMID_MARGIN) return;
  if (wide) {
    const float high = leading_half(light.x / WIDE_STEP);
    const float rest = light.x - high * WIDE_STEP;
    const float middle = leading_half(rest);
    light = (float4)(high, middle, (rest - middle) * WIDE_STEP, 0);
  }
  vstore_half4(fmin(light, 65504.0F), y * width + x, image);
}
