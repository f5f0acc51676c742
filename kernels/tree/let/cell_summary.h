// A summary describes one of a worker's larger cells to the other workers, so that they can tell which of
// their nodes its walk could open. The summaries form a coarse tree, and the lowest of them also bound all
// the cells and leaves below them.
//
// Every branch node has a summary, and so has every cell directly below a cell with more particles than a
// size that the host chooses. That includes all cells of EARLY_LEVEL and above.

// A box in xyz and a range of radii in w. The floats are stored as integers of the same order, so that
// atomics can widen them.
typedef struct {
  int4 low;
  int4 high;
} Bounds;

typedef struct {
  float4 sphere;
  // This bounds the leaves' particles and radii, except that low.w is the place of the cell's first particle.
  Bounds leaves;
  Bounds cells;  // This bounds the centres and radii of the cells below that are not leaves.
  float least_acceleration;
  uint count;
  uint first_below;  // The first summary directly below this one, or NO_NODE.
  uint next;         // The next summary below the same one, or NO_NODE.
} CellSummary;

// Turns the bits of floats into integers of the same order, or back again.
static inline int4 reordered(int4 bits) {
  return bits ^ ((bits >> 31) & 0x7fffffff);
}
