#version 330 core
// Halves a level of the bloom with a wide filter, so that a star's halo does not pulse as it moves. The four
// diagonal samples alone would be a box, and the four along the axes round it off.
uniform sampler2D source;
out vec4 light;

// Sums the samples at `reach` from `place` and at each quarter turn from there, in texels.
vec4 ring(vec2 place, vec2 reach) {
  vec2 texel = 1.0 / vec2(textureSize(source, 0));
  vec2 turned = vec2(-reach.y, reach.x);
  return textureLod(source, (place + reach) * texel, 0.0) + textureLod(source, (place - reach) * texel, 0.0) +
         textureLod(source, (place + turned) * texel, 0.0) +
         textureLod(source, (place - turned) * texel, 0.0);
}

void main() {
  vec2 place = 2.0 * gl_FragCoord.xy;
  light = (3.0 * ring(place, vec2(0.8)) + ring(place, vec2(1.8, 0.0))) / 16.0;
}
