// Finds the particle under the pointer.
#include "constants.h"
#include "projection.h"
#include "real.h"

#include "marks.h"

// The host launches three passes, with one work-item for each row. The first leaves the least distance from
// `pixel` in found[0], as the bits of a float. The others leave the high and the low word of the least input
// index at that distance in found[1] and found[2]. Only `wide` indices have high words. `penalties` are added
// to the distance, by component. All distances are in pixels.
kernel void point_at(global const real4* restrict positions, global const uint2* restrict labels, uint wide,
                     global const uint* restrict index_highs, uint count,
                     global const float* restrict penalties, float4 eye, float4 right, float4 up,
                     float4 forward, float2 bounds, global const uint* restrict tags,
                     global const float* restrict values, uint4 filter, float2 pixel, float reach, uint pass,
                     global uint* found) {
  const uint i = get_global_id(0);
  if (i >= count || mark_of(labels[i].x, tags, values, filter) == LEFT_OUT) return;
  float3 place = convert_float4(positions[i]).xyz;
  if (!bring_into_view(&place, eye, forward, bounds)) return;
  const float4 seen = project(place, eye, right, up, forward);
  const float away = distance(seen.xy, pixel) + penalties[labels[i].y & 0xff];
  if (!(seen.w > 0 && away < reach)) return;
  const uint high = wide ? index_highs[i] : 0;
  if (pass == 0) atomic_min(found, as_uint(away));
  if (pass == 1 && as_uint(away) == found[0]) atomic_min(found + 1, high);
  if (pass == 2 && as_uint(away) == found[0] && high == found[1]) atomic_min(found + 2, labels[i].x);
}
