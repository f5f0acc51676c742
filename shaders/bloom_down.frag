#version 330 core
// Halves a level of the bloom with a wide filter, so that a star's halo is round and does not pulse as it
// moves.
uniform sampler2D source;
out vec4 light;

void main() {
  vec2 texel = 1.0 / vec2(textureSize(source, 0));
  vec2 place = 2.0 * gl_FragCoord.xy * texel;
  vec2 reach = 0.8 * texel;
  light = (textureLod(source, place + reach, 0.0) + textureLod(source, place - reach, 0.0) +
           textureLod(source, place + vec2(reach.x, -reach.y), 0.0) +
           textureLod(source, place + vec2(-reach.x, reach.y), 0.0)) /
          4.0;
}
