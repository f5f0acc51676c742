// A node of the binary radix tree over the particles in Morton order. Include constants.h first.
//
// A node with at most LEAF_SIZE particles is a leaf, and every other has two children. A worker with L leaves
// numbers them 0 to L - 1, in order, and node L + b - 1 is the one that splits between leaves b - 1 and b.
// Those are its own nodes. The nodes of top_tree.cl and let_exchange.cl follow them.
//
// A node's level depends on its particle count alone, and counts up from the leaves: level k holds at most
// LEAF_SIZE * 8^k particles. Every node can be a source. The targets of the walk are the cells, which are the
// root and the nodes of a lower level than their parent. So a cell has about eight cells directly below it,
// as in an octree, and the leaves are the cells of level 0.

// This stands for the level of a node that may have more particles on another worker.
#define NO_LEVEL TREE_LEVELS

// The least radius of a node, which keeps the scales of its expansions finite. It is far below the least
// softening.
#define LEAST_RADIUS 0x1p-50F

typedef struct {
  float4 sphere;  // The centre of mass, and a radius that holds every particle.
  // x is the mass, y the rms radius, and z the least size of a particle's acceleration. In a worker's own
  // branch node, w has the bits of its index among all branch nodes.
  float4 properties;
  // x is the first particle's place in the whole system's order, and y the number of particles, both as
  // compute/tree/place_numbering.hpp numbers them. z is the
  // child with more particles, and w the other. In a leaf, z is where its particles are stored.
  uint4 span;
  uint parent;
  uint cell_above;  // For a cell, this is the next cell towards the root, or NO_NODE.
  uint slot;        // For a cell above the leaves, this indexes its locals and its interaction list.
  uint level;
} Node;

static inline uint level_of(uint count) {
  return (32 - clz((count - 1) / LEAF_SIZE) + 2) / 3;
}

static inline bool is_leaf(uint4 span) {
  return span.y <= LEAF_SIZE;
}
