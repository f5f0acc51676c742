// The layout of the nodes' expansions. Include real.h and node.h first; compute/tree/tree_format.cpp supplies
// the defines.
//
// A node's moments, or a cell's locals, are one record of RECORD_QUADS quads, which holds in order:
//   - with MIXED or EXTENDED, a quad for the range of the node's softenings and one for the residue of
//     its centre, which locals leave unused;
//   - the main expansion, in QUADS quads;
//   - with BANDED, an expansion for each band of bands.h, interleaved: the first quad of every band, then
//     the second, and so on.

#include "extended.h"
#include "images.h"
#include "point.h"

#ifdef HARMONIC
#define TERMS_UP_TO(order) (((order) + 1) * ((order) + 1))
#else
#define TERMS_UP_TO(order) (((order) + 1) * ((order) + 2) * ((order) + 3) / 6)
#endif

enum {
  TERMS = TERMS_UP_TO(ORDER),
  QUADS = (TERMS + 3) / 4,
  BAND_TERMS = TERMS_UP_TO(BAND_ORDER),
  BAND_QUADS = (BAND_TERMS + 3) / 4,
  HEAD_QUADS = 2 * (PARTICLE_QUADS - 1),
};

#define RECORD(records, index) ((records) + (size_t)(index)*RECORD_QUADS)
#define SOFTENING_RANGE(moments, node) RECORD(moments, node)[0]
#define CENTRE_RESIDUE(moments, node) RECORD(moments, node)[1]
#define EXPANSION(records, index) (RECORD(records, index) + HEAD_QUADS)
#define BAND_EXPANSIONS(records, index) (EXPANSION(records, index) + QUADS)

INLINE Point sphere_of(global const Node* nodes, global const float4* moments, uint node) {
  const Point sphere = {nodes[node].sphere, RESIDUE_IN(RECORD(moments, node), 1)};
  return sphere;
}

// An entry names a source of the walk. It is the number of a node, with the IMAGE_BITS of images.h.
#define NODE_OF(entry) ((entry) & ~IMAGE_BITS)

INLINE Point sphere_of_entry(global const Node* nodes, global const float4* moments, uint entry) {
  Point sphere = sphere_of(nodes, moments, NODE_OF(entry));
  sphere.at = in_image(sphere.at, entry);
  return sphere;
}
