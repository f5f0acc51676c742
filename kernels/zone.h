// A zone is one of a worker's larger cells, with bounds on all the cells and leaves below it. From them
// another worker can tell which of its nodes the walk could open. Needs constants.h.
//
// The cut's nodes are zones, and so is every cell directly below a zone of more particles than a size that
// the host chooses. Cells of EARLY_TIER are all zones, and leaves only where they must be.

// Bounds are floats turned into integers of the same order, so that atomics can widen them.
typedef struct {
  int4 low;
  int4 high;
} Bounds;

typedef struct {
  float4 sphere;
  Bounds leaves;  // Of their particles' positions, and of their radii.
  Bounds cells;   // Of the centres and radii of the cells below that are not leaves.
  float least_acceleration;
  uint tier;
  uint first_below;  // A zone, or NO_NODE.
  uint next;         // The next zone below the same one.
} Zone;

// Its own inverse.
static inline int4 reordered(int4 bits) {
  return bits ^ ((bits >> 31) & 0x7fffffff);
}
