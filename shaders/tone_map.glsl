// Gives the exposed light of a pixel, with its bloom. Each layer saturates at the largest 16-bit float, so
// their sum is clamped there too: the split between workers then does not show even in saturated pixels.
uniform sampler2D sum;
uniform sampler2D bloom;
uniform float bloom_part;
flat in float exposure;

vec3 exposed_light() {
  vec3 direct = min(texelFetch(sum, ivec2(gl_FragCoord.xy), 0).rgb, 65504.0);
  vec3 glow = textureLod(bloom, gl_FragCoord.xy / vec2(4 * textureSize(bloom, 0)), 0.0).rgb;
  return mix(direct, glow, bloom_part) * exposure;
}

// A filmic curve from 0 to 1. Its toe keeps the sky black, and its shoulder is so long that a core keeps its
// shape.
vec3 film(vec3 light) {
  vec3 level = light / (light + 0.62 + 0.3 * sqrt(light));
  return min(1.15 * level * level / (level + 0.035), 1.0);
}

// This fit is within a tenth of an 8-bit level of the sRGB curve, whose power function is slow on a CPU.
vec3 to_srgb(vec3 linear) {
  vec3 root = sqrt(linear);
  vec3 curved = 0.833771 * root + 0.298094 * sqrt(root) - 0.055324 * linear - 0.076901;
  return mix(12.92 * linear, curved, step(0.0031308, linear));
}
