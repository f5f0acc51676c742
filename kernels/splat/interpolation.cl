// Interpolates particles between two snapshots, along a cubic Hermite curve through both positions and
// velocities.

// The curve's tangent at one end. With snapshots an orbit apart, the velocity would throw the curve far out,
// so a tangent is at most twice as long as the chord. With no duration, or no velocity, it is the chord.
static inline float3 tangent(float3 velocity, float duration, float3 chord) {
  const float size = length(velocity) * duration;
  return size > 0 ? velocity * (duration * fmin(2 * length(chord) / size, 1.0F)) : chord;
}

// Writes the particles at the fraction `t` of the interval. Velocities and smoothing lengths are interpolated
// linearly. One work-item takes each particle.
kernel void interpolate(global const float4* restrict from_positions,
                        global const float4* restrict from_velocities,
                        global const float* restrict from_lengths, global const float4* restrict to_positions,
                        global const float4* restrict to_velocities, global const float* restrict to_lengths,
                        uint count, float duration, float t, global float4* restrict positions,
                        global float4* restrict velocities, global float* restrict lengths) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const float4 from = from_positions[i];
  const float3 chord = to_positions[i].xyz - from.xyz;
  const float3 displacement = chord * (t * t * (3 - 2 * t)) +
                              tangent(from_velocities[i].xyz, duration, chord) * (t * (1 - t) * (1 - t)) -
                              tangent(to_velocities[i].xyz, duration, chord) * (t * t * (1 - t));
  positions[i] = (float4)(from.xyz + displacement, from.w);
  velocities[i] = mix(from_velocities[i], to_velocities[i], (float4)(t));
  lengths[i] = mix(from_lengths[i], to_lengths[i], t);
}
