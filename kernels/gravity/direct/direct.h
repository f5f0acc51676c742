// What the kernels of direct summation have in common. The includer includes constants.h and real.h, and
// defines `lane` and LANE_INVERSE_ROOT.
//
// The sources are divided into segments whose length depends only on their count. These kernels sum each
// segment in order, and direct_sum.cl adds the segments in order. So a target's force does not depend on
// which worker, launch or lane has it.
#include "extended.h"
#include "pair.h"

// `sources` holds positions and masses, and targets[first_target + k] is the row of target k among them.
// `motions` holds each row's velocity and softening, and is read only with MIXED or JERKS. `residues` are
// those of the positions, and are read only with EXTENDED.
#define DIRECT_PARAMETERS                                                                                \
  global const real4 *restrict sources, uint source_count, uint segment_length, uint2 gap,               \
      global const uint *restrict targets, uint first_target, uint target_count, real softening_squared, \
      global const real4 *restrict motions, global const real4 *restrict residues,                       \
      global real4 *restrict partials

// A row's softening, in the prepared form of pair.h.
INLINE real softening_in(global const real4* motions, uint row, real softening_squared) {
#ifdef MIXED
  softening_squared = max(motions[row].w * motions[row].w, (real)SOFTENING_FLOOR);
#endif
  return prepared_softening(softening_squared);
}

// The prepared softening of a pair. Without MIXED, the source's is not read.
#ifdef MIXED
#define SOFTENING_WITH(own, source) PREPARED_OF_PAIR(own, (lane)(source))
#else
#define SOFTENING_WITH(own, source) (own)
#endif
