#version 330 core
// Converts light to sRGB. Compressing brightness apart from hue keeps colours, as in astronomical images, and
// compressing each channel turns highlights pale, as on film. This is a mix of the two.
#include "tone_map.glsl"
out vec4 colour;

void main() {
  vec3 light = exposed_light();
  float peak = max(max(light.r, light.g), max(light.b, 1e-9));
  vec3 per_channel = film(light);
  vec3 hue_preserving = light / peak * max(max(per_channel.r, per_channel.g), per_channel.b);
  // A fixed pattern of less than one level hides the steps in a dark haze.
  float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
  colour =
      vec4(to_srgb(mix(hue_preserving, per_channel, 0.55 + 0.4 * peak / (peak + 8.0))) + dither * 0.9 / 255.0,
           1.0);
}
