#version 330 core
// Blurs a level of the bloom into the next finer one. Alpha is the part that comes from coarser levels. The
// samples lie along the axes, because their diamond cancels the square of the bilinear filter.
uniform sampler2D source;
uniform float coarse_part;
out vec4 light;

void main() {
  vec2 texel = 1.0 / vec2(textureSize(source, 0));
  vec2 place = gl_FragCoord.xy / 2.0 * texel;
  vec2 across = vec2(0.68 * texel.x, 0.0);
  vec2 up = vec2(0.0, 0.68 * texel.y);
  vec3 sum = texture(source, place + across).rgb + texture(source, place - across).rgb +
             texture(source, place + up).rgb + texture(source, place - up).rgb;
  light = vec4(sum / 4.0, coarse_part);
}
