// Known patterns, to prove that OpenCL and OpenGL see the same buffer.

// Turns one into another.
kernel void invert(global uint* words, uint count) {
  const uint i = get_global_id(0);
  if (i < count) words[i] = ~words[i];
}

// Two halves a word, between 1 and 2, which a texture holds exactly.
kernel void stamp(global uint* words, uint count, uint round) {
  const uint i = get_global_id(0);
  if (i < count) words[i] = 0x3c003c00 + (i + round) % 1021;
}
