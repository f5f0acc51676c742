#version 330 core
// Copies a layer; blending does the adding.
uniform sampler2D source;
out vec4 light;

void main() {
  light = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
}
