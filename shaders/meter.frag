#version 330 core
// Writes the terms of a weighted mean of log brightness, which mipmapping then sums. Black sky has no weight,
// and a bright core has less than its share of the light, so the exposure suits the body of a galaxy.
uniform sampler2D source;
in vec2 place;
out vec4 terms;

void main() {
  float luminance = dot(texture(source, place).rgb, vec3(0.2126, 0.7152, 0.0722));
  float weight = pow(luminance + 1e-12, 0.7);
  terms = vec4(weight * log2(luminance + 1e-12), weight, 0.0, 0.0);
}
