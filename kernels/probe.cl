// Turns a known pattern into another, to prove that OpenCL and OpenGL see the same buffer.
kernel void invert(global uint* words, uint count) {
  const uint i = get_global_id(0);
  if (i < count) words[i] = ~words[i];
}
