#version 330 core
// Covers the target, and works out the exposure from the meter's sums.
uniform sampler2D brightness;
uniform float gain;
uniform bool metered;
flat out float exposure;

void main() {
  vec2 terms = textureLod(brightness, vec2(0.5), 16.0).xy;
  exposure = gain * 0.27 * (metered ? exp2(-clamp(terms.x / terms.y, -7.0, 8.0)) : 1.0);
  gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0);
}
