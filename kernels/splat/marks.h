// Looks particles up in the tags and in a field's values, by their input indices. Needs constants.h.
//
// `tags` has a set of bits for each tag, of filter.x words each. filter.y has a bit for each tag that is
// shown, and filter.z is 1 if untagged particles are hidden. filter.w is one of the VALUES_ constants.

#define UNTAGGED (-1)
#define LEFT_OUT (-2)

// Returns the last of a particle's tags that is shown, or one of the two values above.
static inline int mark_of(uint index, global const uint* tags, global const float* values, uint4 filter) {
  if (filter.w == VALUES_MISSING || (filter.w == VALUES_NEEDED && isnan(values[index]))) return LEFT_OUT;
  int found = filter.z ? LEFT_OUT : UNTAGGED;
  for (uint tag = 0; filter.y >> tag != 0; ++tag) {
    if ((filter.y >> tag & 1) && (tags[tag * filter.x + index / 32] >> index % 32 & 1)) found = (int)tag;
  }
  return found;
}
