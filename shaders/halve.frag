#version 330 core
// The mean of four pixels. Each layer saturates at the largest half, so their sum is made to as well: the
// split between workers then does not show even there.
uniform sampler2D source;
out vec4 light;

vec4 fetch(ivec2 offset) {
  return min(texelFetch(source, min(2 * ivec2(gl_FragCoord.xy) + offset, textureSize(source, 0) - 1), 0),
             65504.0);
}

void main() {
  light = (fetch(ivec2(0, 0)) + fetch(ivec2(1, 0)) + fetch(ivec2(0, 1)) + fetch(ivec2(1, 1))) / 4.0;
}
