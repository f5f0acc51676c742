// A zone is one of a worker's larger cells. The lowest also have bounds on all the cells and leaves below
// them. From zones, another worker can tell which of its nodes the walk could open.
//
// The cut's nodes are zones, and so is every cell directly below a zone of more particles than a size that
// the host chooses. All cells of EARLY_TIER and above are zones.

// Floats turned into integers of the same order, so that atomics can widen them.
typedef struct {
  int4 low;
  int4 high;
} Bounds;

typedef struct {
  float4 sphere;
  Bounds leaves;  // Of their particles and their radii; but low.w is the place of the zone's first particle.
  Bounds cells;   // Of the centres and radii of the cells below that are not leaves.
  float least_acceleration;
  uint count;
  uint first_below;  // A zone, or NO_NODE.
  uint next;         // The next zone below the same one.
} Zone;

// Its own inverse.
static inline int4 reordered(int4 bits) {
  return bits ^ ((bits >> 31) & 0x7fffffff);
}
