#version 330 core
// Projected density on a logarithmic colour map, with no exposure, bloom or tone map.
#include "colour_map.glsl"
uniform sampler2D sum;
uniform vec3 weights;  // They combine the three numbers that hold a pixel's value.
uniform vec2 range;    // The base-2 logarithms of the densities at the colour map's ends.
out vec4 colour;

void main() {
  float density = dot(texelFetch(sum, ivec2(gl_FragCoord.xy), 0).rgb, weights);
  colour = vec4(mapped_colour((log2(max(density, 1e-30)) - range.x) / (range.y - range.x)), 1.0);
}
