#version 330 core
// Draws a mean quantity. The ratio of the first two sums chooses the colour, and their total sets its
// brightness.
#include "colour_map.glsl"
#include "tone_map.glsl"
out vec4 colour;

void main() {
  vec3 light = exposed_light();
  float all = light.r + light.g + 1e-9;
  colour = vec4(mapped_colour(light.r / all) * to_srgb(film(vec3(6.0 * all))), 1.0);
}
