#version 330 core
// Places a corner of a line's triangle strip, which is given in clip coordinates.
layout(location = 0) in vec3 corner;  // Its z is -1 or 1, for the side of the line.
layout(location = 1) in vec3 corner_colour;
out float side;
out vec3 line_colour;

void main() {
  side = corner.z;
  line_colour = corner_colour;
  gl_Position = vec4(corner.xy, 0.0, 1.0);
}
