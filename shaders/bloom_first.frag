#version 330 core
// Averages four by four pixels, for the first level of the bloom. Each layer saturates at the largest 16-bit
// float, so their sum is clamped there too: the split between workers then does not show even in saturated
// pixels.
uniform sampler2D source;
out vec4 light;

vec3 fetch(int x, int y) {
  return min(
      texelFetch(source, min(4 * ivec2(gl_FragCoord.xy) + ivec2(x, y), textureSize(source, 0) - 1), 0).rgb,
      65504.0);
}

vec3 row(int y) {
  return fetch(0, y) + fetch(1, y) + fetch(2, y) + fetch(3, y);
}

void main() {
  light = vec4((row(0) + row(1) + row(2) + row(3)) / 16.0, 0.0);
}
