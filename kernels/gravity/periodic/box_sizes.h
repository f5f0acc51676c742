// Returns the size of acceleration against which the tree measures a particle's error in a periodic box. It
// is the box's typical one, or the particle's own if that is larger. The `estimate` of its own may be rough,
// by up to a few times the pull of the whole box. limits.x is the typical size, and limits.y that margin. An
// infinite estimate stays so, and limits of 0 leave any as it is.
static inline float size_for_errors(float estimate, float2 limits) {
  return fmax(estimate - limits.y, limits.x);
}
