#version 330 core
// Blurs a level of the bloom into the next finer one. Alpha is the part that comes from coarser levels.
uniform sampler2D source;
uniform float coarse_part;
out vec4 light;

void main() {
  vec2 texel = 1.0 / vec2(textureSize(source, 0));
  vec2 place = gl_FragCoord.xy / 2.0 * texel;
  vec2 reach = 0.6 * texel;
  vec3 sum = texture(source, place + reach).rgb + texture(source, place - reach).rgb +
             texture(source, place + vec2(reach.x, -reach.y)).rgb +
             texture(source, place + vec2(-reach.x, reach.y)).rgb;
  light = vec4(sum / 4.0, coarse_part);
}
