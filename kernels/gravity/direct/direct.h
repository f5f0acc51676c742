// What the kernels of direct summation have in common. The includer defines `lane` and LANE_INVERSE_ROOT, and
// has constants.h and real.h.
#include "extended.h"
#include "pair.h"

// `motions` holds the velocity and the softening of each row of the sources, and is read with MIXED or JERKS.
// The residues of their positions are read with EXTENDED.
#define DIRECT_PARAMETERS                                                                                \
  global const real4 *restrict sources, uint source_count, uint segment_length, uint2 gap,               \
      global const uint *restrict targets, uint first_target, uint target_count, real softening_squared, \
      global const real4 *restrict motions, global const real4 *restrict residues,                       \
      global real4 *restrict partials

// A row's softening, prepared.
INLINE real softening_in(global const real4* motions, uint row, real softening_squared) {
#ifdef MIXED
  softening_squared = max(motions[row].w * motions[row].w, (real)SOFTENING_FLOOR);
#endif
  return prepared_softening(softening_squared);
}

// That of a pair. Without MIXED, the source's is not read.
#ifdef MIXED
#define SOFTENING_WITH(own, source) PREPARED_OF_PAIR(own, (lane)(source))
#else
#define SOFTENING_WITH(own, source) (own)
#endif
