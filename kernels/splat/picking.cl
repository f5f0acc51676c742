// Which particle the user points at. One item a row, twice: first for the least distance, as the bits of a
// float in found[0], and then for the least input index at that distance, in found[1].
#include "projection.h"
#include "real.h"

// `handicaps` are added to the distance, in pixels, by component.
kernel void point_at(global const real4* restrict positions, global const uint2* restrict labels, uint count,
                     global const float* restrict handicaps, float4 eye, float4 right, float4 up,
                     float4 forward, float2 pixel, float reach, uint second, global uint* found) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const float4 seen = project(convert_float4(positions[i]).xyz, eye, right, up, forward);
  const float away = distance(seen.xy, pixel) + handicaps[labels[i].y & 0xff];
  if (!(seen.w > 0 && away < reach)) return;
  if (!second) atomic_min(found, as_uint(away));
  if (second && as_uint(away) == found[0]) atomic_min(found + 1, labels[i].x);
}
