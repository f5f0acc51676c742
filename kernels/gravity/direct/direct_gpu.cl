// The GPU form of direct summation, which passes tiles of the sources through local memory. direct.h says why
// its result does not depend on the split.
#include "constants.h"
#include "real.h"

typedef real lane;
#define LANE_INVERSE_ROOT inverse_root
// This header needs all of the above.
#include "direct.h"

enum { TARGETS = GPU_TARGETS_PER_ITEM };

typedef struct {
  real4 sources[SOURCE_TILE];
#ifdef MIXED
  real softenings[SOURCE_TILE];  // These are prepared, as in pair.h.
#endif
#ifdef EXTENDED
  real4 residues[SOURCE_TILE];
  real4 offsets[SOURCE_TILE];  // The offsets from the tile's origin, with the mass in w.
  uint scattered;              // The start of the last tile whose sources lay in clumps far apart.
#endif
} Tile;

typedef struct {
  uint row;
  real3 at;
  real3 residue;
  real softening;  // It is prepared, as in pair.h.
  real sum[4];
} Target;

// Adds the force from source j of the tile that begins at `start`. `apart` is the offset from the target to
// it.
INLINE void p2p_target(Target* target, local const Tile* tile, uint start, int j, real3 apart, real mass) {
  const real d[3] = {apart.x, apart.y, apart.z};
  const real depth = p2p(d, mass, SOFTENING_WITH(target->softening, tile->softenings[j]), true,
                         SELDOM_WITHIN_REACH, target->sum);
#ifdef WITH_POTENTIAL
  if (start + j != target->row) target->sum[3] += depth;
#endif
}

INLINE void p2p_tile(local const Tile* tile, uint start, Target* own) {
#pragma unroll UNROLL
  for (int j = 0; j < SOURCE_TILE; ++j) {
    const real4 source = tile->sources[j];
#pragma unroll
    for (int t = 0; t < TARGETS; ++t)
      p2p_target(own + t, tile, start, j,
                 SEPARATION(source.xyz, tile->residues[j].xyz, own[t].at, own[t].residue), source.w);
  }
}

#ifdef EXTENDED
// Residues would add half as much again to the loop. But a tile's sources are mostly of one clump, and single
// precision will do for offsets from its middle.

INLINE real squared_length(real3 v, real softening_squared) {
  const real d[3] = {v.x, v.y, v.z};
  return softened_squares(d, softening_squared);
}

// Whether two points are so near each other that rounding an offset could move them by 1e-5 of their
// distance.
INLINE bool too_near(real distance_squared, real3 offset) {
  return distance_squared < 0x1p-14F * squared_length(offset, 0);
}

// A tile's origin is the median of its first three sources, along each axis.
INLINE real3 origin_of(global const real4* first) {
  return max(min(first[0].xyz, first[1].xyz), min(max(first[0].xyz, first[1].xyz), first[2].xyz));
}

// A target that is too near any source takes the tile again, with the residues. That choice is its own, so
// its bits do not depend on the other targets.
INLINE void p2p_tile_by_offsets(local const Tile* tile, uint start, real3 origin, Target* own) {
  Target trial[TARGETS];
  real nearest[TARGETS];
#pragma unroll
  for (int t = 0; t < TARGETS; ++t) {
    trial[t] = own[t];
    trial[t].at = (own[t].at - origin) + own[t].residue;
    nearest[t] = INFINITY;
  }
#pragma unroll UNROLL
  for (int j = 0; j < SOURCE_TILE; ++j) {
    const real4 source = tile->offsets[j];
#pragma unroll
    for (int t = 0; t < TARGETS; ++t) {
      const real3 apart = source.xyz - trial[t].at;
      p2p_target(trial + t, tile, start, j, apart, source.w);
#ifdef SPLINE
      nearest[t] = min(nearest[t], squared_length(apart, SOFTENING_FLOOR));
#else
      nearest[t] =
          min(nearest[t], squared_length(apart, SOFTENING_WITH(trial[t].softening, tile->softenings[j])));
#endif
    }
  }
#pragma unroll
  for (int t = 0; t < TARGETS; ++t) {
    if (too_near(nearest[t], trial[t].at)) {
#pragma unroll 4
      for (int j = 0; j < SOURCE_TILE; ++j) {
        const real4 source = tile->sources[j];
        p2p_target(own + t, tile, start, j,
                   SEPARATION(source.xyz, tile->residues[j].xyz, own[t].at, own[t].residue), source.w);
      }
    } else {
#pragma unroll
      for (int k = 0; k < 4; ++k) own[t].sum[k] = trial[t].sum[k];
    }
  }
}
#endif

// Sums the force from one segment of the sources on each target.
//
// Dimension 0 runs over the targets, GPU_TARGETS_PER_ITEM for each work-item. Dimension 1 runs over the
// segments, and skips gap.y of them from gap.x. `source_count` includes the padding to whole tiles. A
// work-group reads each tile of sources into local memory once. partials[segment][target] receives the
// acceleration and, with WITH_POTENTIAL, minus the potential, both without G.
kernel __attribute__((reqd_work_group_size(GPU_GROUP_SIZE, 1, 1))) void direct_partials(DIRECT_PARAMETERS) {
  local Tile tile;
  const uint id = get_local_id(0);
  const uint base = (uint)get_group_id(0) * GPU_GROUP_SIZE * TARGETS + id;
  const uint segment = get_group_id(1) + (get_group_id(1) < gap.x ? 0 : gap.y);

  Target own[TARGETS];
#pragma unroll
  for (int t = 0; t < TARGETS; ++t) {
    const uint row = targets[first_target + min(base + t * GPU_GROUP_SIZE, target_count - 1)];
    // Rusticl 22 miscompiles an initialiser list that leaves out the sums.
    own[t].row = row;
    own[t].at = sources[row].xyz;
    own[t].residue = RESIDUE_IN(residues, row).xyz;
    own[t].softening = softening_in(motions, row, softening_squared);
    own[t].sum[0] = own[t].sum[1] = own[t].sum[2] = own[t].sum[3] = 0;
  }
#ifdef EXTENDED
  if (id == 0) tile.scattered = UINT_MAX;
#endif

  const uint end = min((segment + 1) * segment_length, source_count);
  for (uint start = segment * segment_length; start < end; start += SOURCE_TILE) {
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < SOURCE_TILE; i += GPU_GROUP_SIZE) {
      tile.sources[i + id] = sources[start + i + id];
#ifdef MIXED
      tile.softenings[i + id] = softening_in(motions, start + i + id, softening_squared);
#endif
    }
#ifdef EXTENDED
    const real3 origin = origin_of(sources + start);
#pragma unroll
    for (int i = 0; i < SOURCE_TILE; i += GPU_GROUP_SIZE) {
      const real4 source = tile.sources[i + id];
      const real4 residue = tile.residues[i + id] = residues[start + i + id];
      tile.offsets[i + id] = (real4)((source.xyz - origin) + residue.xyz, source.w);
    }
    const real4 one = tile.offsets[id];
    if (too_near(squared_length(tile.offsets[GPU_GROUP_SIZE + id].xyz - one.xyz, 0), one.xyz))
      atomic_xchg(&tile.scattered, start);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tile.scattered != start) {
      p2p_tile_by_offsets(&tile, start, origin, own);
    } else {
      p2p_tile(&tile, start, own);
    }
#else
    barrier(CLK_LOCAL_MEM_FENCE);
    p2p_tile(&tile, start, own);
#endif
  }

  // Keeping `segment` through the loop instead of finding it again costs 6% on an H200.
  partials += (end - 1) / segment_length * target_count;
#pragma unroll
  for (int t = 0; t < TARGETS; ++t) {
    const uint target = base + t * GPU_GROUP_SIZE;
    if (target < target_count) partials[target] = vload4(0, own[t].sum);
  }
}
