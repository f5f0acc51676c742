#version 330 core
// A line that fades to its edges, in sRGB.
in float side;
in vec3 line_colour;
out vec4 colour;

void main() {
  colour = vec4(line_colour * smoothstep(1.0, 0.2, abs(side)), 1.0);
}
