// Finds the particles that a user selects.

#include "constants.h"
#include "projection.h"
#include "real.h"

#include "marks.h"

// Sets the bit of the input index of each particle that is drawn and passes the test. One work-item takes
// each row. For TAG_BOX, `limits` has the least and the most pixel. Otherwise its first two values are the
// ends of a range, in device units, and TAG_DISTANCE is measured from `centre`.
//
// `masses` has each component's mean mass, or a negative number if it is left out. A density is that mass in
// a cube whose side is the smoothing length.
kernel void tag_particles(global const real4* restrict positions, global const real4* restrict velocities,
                          global const uint2* restrict labels, global const float* restrict smoothing,
                          uint count, global const float* restrict masses, float4 eye, float4 right,
                          float4 up, float4 forward, float2 bounds, global const uint* restrict tags,
                          global const float* restrict values, uint4 filter, uint test, float4 limits,
                          float4 centre, global const float* restrict tested_values, global uint* found) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint2 label = labels[i];
  const float mean_mass = masses[label.y & 0xff];
  const float4 particle = convert_float4(positions[i]);
  float3 place = particle.xyz;
  if (mean_mass < 0 || mark_of(label.x, tags, values, filter) == LEFT_OUT ||
      !bring_into_view(&place, eye, forward, bounds))
    return;
  bool passes;
  if (test == TAG_BOX) {
    const float4 seen = project(place, eye, right, up, forward);
    passes =
        seen.w > 0 && seen.x >= limits.x && seen.y >= limits.y && seen.x <= limits.z && seen.y <= limits.w;
  } else {
    float value = test == TAG_X   ? particle.x
                  : test == TAG_Y ? particle.y
                  : test == TAG_Z ? particle.z
                                  : particle.w;
    if (test == TAG_DISTANCE) value = distance(place, centre.xyz);
    if (test == TAG_SPEED) value = length(convert_float4(velocities[i]).xyz);
    if (test == TAG_DENSITY) value = mean_mass / (smoothing[i] * smoothing[i] * smoothing[i]);
    if (test == TAG_FIELD) value = tested_values[label.x];
    passes = value >= limits.x && value <= limits.y;
  }
  if (passes) atomic_or(found + label.x / 32, 1U << label.x % 32);
}
