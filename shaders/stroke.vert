#version 330 core
// A corner of a line's strip, in halves of the picture from its centre.
layout(location = 0) in vec3 corner;  // With -1 or 1 for the side.
layout(location = 1) in vec3 corner_colour;
out float side;
out vec3 ink;

void main() {
  side = corner.z;
  ink = corner_colour;
  gl_Position = vec4(corner.xy, 0.0, 1.0);
}
