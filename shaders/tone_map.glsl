// The exposed light of a pixel, with its bloom. Each layer saturates at the largest half, so their sum is
// made to as well: the split between workers then does not show even there.
uniform sampler2D sum;
uniform sampler2D bloom;
uniform float bloom_part;
flat in float exposure;

vec3 exposed_light() {
  vec3 direct = min(texelFetch(sum, ivec2(gl_FragCoord.xy), 0).rgb, 65504.0);
  vec3 glow = textureLod(bloom, gl_FragCoord.xy / vec2(4 * textureSize(bloom, 0)), 0.0).rgb;
  return mix(direct, glow, bloom_part) * exposure;
}

// A film's curve, from 0 to 1: a toe that keeps the sky black, and a shoulder so long that a core keeps its
// shape.
vec3 film(vec3 light) {
  vec3 level = light / (light + 0.62 + 0.3 * sqrt(light));
  return min(1.15 * level * level / (level + 0.035), 1.0);
}

// A fit within a tenth of an 8-bit level of the standard's curve, whose power function is slow on a CPU.
vec3 to_srgb(vec3 linear) {
  vec3 root = sqrt(linear);
  vec3 curved = 0.833771 * root + 0.298094 * sqrt(root) - 0.055324 * linear - 0.076901;
  return mix(12.92 * linear, curved, step(0.0031308, linear));
}
