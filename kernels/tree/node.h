// A node of the binary radix tree over the sorted particles. Needs constants.h.
//
// A worker with L leaves numbers them 0 to L - 1, in order, and node L + b - 1 is the one that splits between
// leaves b - 1 and b. Those are its own nodes. The nodes of top_tree.cl and let_exchange.cl follow them.
//
// Every node is a source. The targets are the cells: the nodes of a lower tier than their parent, and the
// root. So a cell has about eight cells directly below it, and the leaves are those of tier 0.

// The tier of a node that may have more particles on another worker.
#define NO_TIER TIERS

// Keeps scales away from 0. It is far below the softening floor.
#define LEAST_RADIUS 0x1p-50F

typedef struct {
  float4 sphere;  // The centre of mass, and a radius that holds every particle.
  float4
      bulk;  // Mass; root-mean-square radius; least acceleration of a particle; a place in the cut, as bits.
  // The first particle's place in the whole system; count; the child with more particles, or where a leaf's
  // particles are stored; the other child.
  uint4 span;
  uint parent;
  uint cell_above;  // Of a cell.
  uint slot;        // Of a cell above the leaves: where its expansion and its list are.
  uint tier;
} Node;

static inline uint tier_of(uint count) {
  return (32 - clz((count - 1) / LEAF_SIZE) + 2) / 3;
}

static inline bool is_leaf(uint4 span) {
  return span.y <= LEAF_SIZE;
}
