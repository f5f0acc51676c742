// How a particle with block steps gets its level from the length of step that it asks for. Needs body.h.

#ifdef BLOCKS
// The length of step that the particle last asked for, or 0 before its first.
static inline real asked_length(uint2 label) {
  return as_float(label.y & 0xffff0000U);
}

// Stores that length in the label, rounded up to the top half of a float.
static inline uint2 asking_for(uint2 label, real length) {
  label.y =
      (label.y & 0xffff) | ((as_uint(clamp((float)length, 0x1p-120F, 0x1p120F)) + 0xffff) & 0xffff0000U);
  return label;
}

// Gives a particle the longest step that is within what it asks for, and that can start at this tick.
static inline uint2 with_level(Step step, uint2 label, uint tick) {
  uint level = 0;
  while (level < DEEPEST_LEVEL && (step.length * part_of_step(WHOLE_STEP >> level) > asked_length(label) ||
                                   (tick & ((WHOLE_STEP >> level) - 1)) != 0))
    ++level;
  return (uint2)(label.x, (label.y & ~0x1f00U) | level << 8);
}
#endif
