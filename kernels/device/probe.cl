// Kernels that write known patterns, to prove that OpenCL and OpenGL see the same buffer. One work-item takes
// each word.

// Inverts every bit, which shows that OpenCL can both read and write the buffer.
kernel void invert(global uint* words, uint count) {
  const uint i = get_global_id(0);
  if (i < count) words[i] = ~words[i];
}

// Writes two half-precision floats between 1 and 2 to each word, which a texture holds exactly. The pattern
// differs with each `round`.
kernel void stamp(global uint* words, uint count, uint round) {
  const uint i = get_global_id(0);
  if (i < count) words[i] = 0x3c003c00 + (i + round) % 1021;
}
