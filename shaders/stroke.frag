#version 330 core
// A line that fades to its edges, in sRGB.
in float side;
in vec3 ink;
out vec4 colour;

void main() {
  colour = vec4(ink * smoothstep(1.0, 0.2, abs(side)), 1.0);
}
