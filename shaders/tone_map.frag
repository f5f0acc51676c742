#version 330 core
// Light to sRGB. Brightness is compressed apart from hue, as in astronomical colour images, and only the
// highlights fade, to a warm white.
uniform sampler2D sum;
uniform sampler2D bloom;
flat in float exposure;
out vec4 colour;

void main() {
  vec3 direct = min(texelFetch(sum, ivec2(gl_FragCoord.xy), 0).rgb, 65504.0);
  vec3 glow = texture(bloom, gl_FragCoord.xy / vec2(2 * textureSize(bloom, 0))).rgb;
  vec3 light = mix(direct, glow, 0.25) * exposure;

  float peak = max(max(light.r, light.g), max(light.b, 1e-9));
  float level = peak / (peak + 0.55 + 0.25 * sqrt(peak));
  level *= level / (level + 0.012);
  float whiteness = peak * peak / (peak * peak + 1.5 * peak + 9.0);
  vec3 mapped = min(mix(light / peak, vec3(1.0, 0.9, 0.74), whiteness) * level * 1.2, 1.0);

  vec3 curved = 1.055 * pow(mapped, vec3(1.0 / 2.4)) - 0.055;
  colour = vec4(mix(12.92 * mapped, curved, step(0.0031308, mapped)), 1.0);
}
