// The near field of a leaf in the GPU form of the walk: P2P with source leaves, and M2P with clumps. Include
// group.h first.
//
// The particles of several source leaves are fetched at once and packed into a tile, so that their latencies
// overlap and the inner loop is long. A leaf fills only two thirds of the lanes on average. So each lane
// takes several of its particles, and a slice of the sources.
//
// The spline's loop costs nearly three times as much as Newton's, and residues add a third. Only sources that
// are close to the leaf need either. Those are packed from the back of the tile. The others are packed from
// its front, and with EXTENDED as offsets from the leaf's centre.
#if defined(SPLINE) || defined(EXTENDED)
#define CLOSE_SOURCES
#endif

INLINE void put_in_tile(local Workspace* space, uint place, Point particle) {
  space->tile[place] = particle.at;
#if defined(EXTENDED)
  space->residues[place] = particle.residue;
#elif defined(MIXED)
  space->softenings[place] = particle.residue.w;
#endif
}

INLINE Point from_tile(local const Workspace* space, uint place) {
  Point particle = {space->tile[place]};
#if defined(EXTENDED)
  particle.residue = space->residues[place];
#elif defined(MIXED)
  particle.residue.w = space->softenings[place];
#endif
  return particle;
}

// Converts a particle to the form that the front of the tile holds.
INLINE Point as_offset(Point particle, const Target* target) {
#ifdef EXTENDED
  particle.at.xyz = separation(particle, target->sphere);
#endif
  return particle;
}

// Adds the acceleration from one source particle to sum[0..2], and returns minus its potential.
INLINE float p2p_pair(Point own, Point source, bool close, bool unsoftened, float* sum) {
  const float3 apart = close ? separation(source, own) : source.at.xyz - own.at.xyz;
  const float d[3] = {apart.x, apart.y, apart.z};
#ifdef MIXED
  own.residue.w = PREPARED_OF_PAIR(own.residue.w, source.residue.w);
#endif
  return p2p(d, source.at.w, own.residue.w, unsoftened, close ? OFTEN_WITHIN_REACH : BEYOND_REACH, sum);
}

// How the lanes divide a leaf's pairs. The leaf's particles form sets of TARGETS_PER_LANE. Lane k takes set k
// % target_sets, and slice k / target_sets of the sources.
typedef struct {
  uint target_sets;
  uint slices;
} LaneSplit;

INLINE LaneSplit lane_split_of(const Target* target) {
  const uint target_sets = (target->end - target->begin + TARGETS_PER_LANE - 1) / TARGETS_PER_LANE;
  const LaneSplit split = {target_sets, WIDTH / target_sets};
  return split;
}

// Adds the tile's particles from `begin` to `end` to this lane's sums.
INLINE void p2p_tile(local Workspace* space, const Target* target, uint begin, uint end, bool close,
                     bool unsoftened) {
  const uint id = get_local_id(0);
  const LaneSplit split = lane_split_of(target);
  const uint slice = id / split.target_sets;
  Point own[TARGETS_PER_LANE];
  float sums[TARGETS_PER_LANE][4];
#pragma unroll
  for (uint t = 0; t < TARGETS_PER_LANE; ++t) {
    own[t] = space->own[id - slice * split.target_sets + t * split.target_sets];
    if (!close) own[t] = as_offset(own[t], target);
    vstore4(space->sums[t][id], 0, sums[t]);
  }
  // A longer loop would not stay in the instruction cache.
#pragma unroll 1
  for (uint j = begin + slice; j < end; j += split.slices) {
    const Point source = from_tile(space, j);
#pragma unroll
    for (uint t = 0; t < TARGETS_PER_LANE; ++t)
      sums[t][3] += p2p_pair(own[t], source, close, unsoftened, sums[t]);
  }
#pragma unroll
  for (uint t = 0; t < TARGETS_PER_LANE; ++t) space->sums[t][id] = vload4(0, sums[t]);
}

// Loads the leaf's particles, which start at `stored`, into the workspace, one for each lane. Spare lanes
// repeat the last. Returns where this lane's particle is stored.
INLINE uint load_leaf(local Workspace* space, const Target* target, uint stored,
                      global const float4* particles, float softening_squared) {
  const uint id = get_local_id(0);
  const uint own_place = stored + min(id, target->end - target->begin - 1);
  space->own[id] = prepared_particle(particles, own_place, softening_squared);
  return own_place;
}

// Clears the P2P sums, and finds the box around the leaf's particles, with a margin for rounding. Call
// load_leaf() first.
INLINE void start_p2p(local Workspace* space, const Target* target) {
  const uint id = get_local_id(0);
#pragma unroll
  for (uint t = 0; t < TARGETS_PER_LANE; ++t) space->sums[t][id] = 0;
#ifdef CLOSE_SOURCES
  SYNC();
  float4 low = (float4)(0, 0, 0, INFINITY);
  float3 high = 0;
  for (uint i = 0; i < target->end - target->begin; ++i) {
    const float3 offset = separation(space->own[i], target->sphere);
    low = min(low, (float4)(offset, space->own[i].residue.w));
    high = max(high, offset);
  }
  if (id == 0) {
    space->box[0] = (float4)((high + low.xyz) / 2, low.w);
    space->box[1] = (float4)((high - low.xyz) / 2 + 0x1p-20F * target->sphere.at.w, 0);
  }
#endif
}

// Whether a source particle may be so near to one of the leaf's that it needs the spline or the residues.
INLINE bool is_close(local const Workspace* space, const Target* target, Point source) {
  const float3 gap =
      max(fabs(separation(source, target->sphere) - space->box[0].xyz) - space->box[1].xyz, (float3)0);
  const float squared = MULADD(gap.z, gap.z, MULADD(gap.y, gap.y, gap.x * gap.x));
  bool close = false;
#ifdef SPLINE
  const float inverse_reach = min(space->box[0].w, source.residue.w);
  close |= squared * (inverse_reach * inverse_reach) < 1;
#endif
#ifdef EXTENDED
  // Beyond a 16th of the leaf's radius, offsets give a separation to about 1e-6 of itself.
  close |= squared < MULADD(0x1p-8F * target->sphere.at.w, target->sphere.at.w, SOFTENING_FLOOR);
#endif
  return close;
}

// Queues the sources of the lanes whose interaction is P2P or M2P. `votes` is the result of vote().
INLINE void queue_p2p_and_m2p(local Workspace* space, WalkState* p, enum Interaction interaction, uint4 votes,
                              uint entry, uint4 span) {
  const uint4 before = popcount(votes & ((1U << get_local_id(0)) - 1));
  if (interaction == P2P)
    space->p2p_queue[(p->p2p_end + before.z) % QUEUE] = (uint2)(span.z, span.y | (entry & IMAGE_BITS));
  if (interaction == M2P) space->m2p_queue[before.w] = entry;
  p->p2p_end += popcount(votes.z);
  p->m2p_count = popcount(votes.w);
}

// This lane's particle. It is read again wherever it is needed, which keeps registers free.
INLINE Targets own_target(global const float4* particles, uint index) {
  const Point own = particle_at(particles, index);
  const Targets targets = {
      {own.at.x, own.at.y, own.at.z}, {own.residue.x, own.residue.y, own.residue.z}, own.residue.w};
  return targets;
}

// Does M2P from each queued clump to this lane's particle, and adds the results to sum[0..3].
INLINE void flush_m2p(local const Workspace* space, const WalkState* p, global const Node* nodes,
                      global const float4* moments, global const float2* bands,
                      global const float4* particles, uint own_place, const Target* target, float* sum) {
  for (uint k = 0; k < p->m2p_count; ++k) {
    const uint node = space->m2p_queue[k] & WITHOUT_FLAGS;
    const Source clump = source_of(nodes, moments, node, target->softenings);
    const Targets targets = own_target(particles, own_place);
    m2p(nodes, moments, bands, node, &clump, space->m2p_queue[k] & WITH_BANDS, &targets, sum);
  }
}

// Does P2P with the next LEAVES_PER_TILE queued source leaves, or with all that are left.
INLINE void flush_p2p(local Workspace* space, WalkState* p, global const float4* particles,
                      const Target* target, float softening_squared) {
  const uint id = get_local_id(0);
  Point fetched[LEAVES_PER_TILE];
  uint lengths[LEAVES_PER_TILE];
  uint close_lanes[LEAVES_PER_TILE] = {0};
#pragma unroll
  for (uint k = 0; k < LEAVES_PER_TILE; ++k) {
    const uint2 run = space->p2p_queue[min(p->p2p_begin + k, p->p2p_end - 1) % QUEUE];
    const uint length = run.y & ~IMAGE_BITS;
    lengths[k] = p->p2p_begin + k < p->p2p_end ? length : 0;
    fetched[k] = prepared_particle(particles, run.x + min(id, length - 1), softening_squared);
    fetched[k].at = in_image(fetched[k].at, run.y);
  }
  p->p2p_begin = min(p->p2p_begin + LEAVES_PER_TILE, p->p2p_end);
#ifdef CLOSE_SOURCES
  uint flags = 0;
#pragma unroll
  for (uint k = 0; k < LEAVES_PER_TILE; ++k)
    flags |= (uint)(id < lengths[k] & is_close(space, target, fetched[k])) << k;
  ballot(space->votes, flags, LEAVES_PER_TILE, close_lanes);
#endif
  uint front = 0;
  uint back = TILE;
#pragma unroll
  for (uint k = 0; k < LEAVES_PER_TILE; ++k) {
    const uint before = popcount(close_lanes[k] & ((1U << id) - 1));
    back -= popcount(close_lanes[k]);
    const bool close = close_lanes[k] >> id & 1;
    const Point offset = as_offset(fetched[k], target);
    if (!close) fetched[k].at = offset.at;
    if (id < lengths[k]) put_in_tile(space, close ? back + before : front + id - before, fetched[k]);
    front += lengths[k] - popcount(close_lanes[k]);
  }
  SYNC();

  // There are two copies of the loop, so that the usual one has no test for coincident particles.
  const bool unsoftened = target->softenings.x <= SOFTENING_FLOOR;
#ifdef CLOSE_SOURCES
  const bool close = true;
  const uint2 rest = (uint2)(back, TILE);
  if (front > 0) p2p_tile(space, target, 0, front, false, false);
#else
  const bool close = false;
  const uint2 rest = (uint2)(0, front);
#endif
  if (unsoftened) {
    p2p_tile(space, target, rest.x, rest.y, close, true);
  } else if (rest.x < rest.y) {
    p2p_tile(space, target, rest.x, rest.y, close, false);
  }
  SYNC();
}

// Adds the P2P sums for this lane's particle to sum[0..3], and then its pairs within the leaf.
INLINE void finish_p2p(local Workspace* space, const Target* target, float* sum) {
  const uint id = get_local_id(0);
  const uint size = target->end - target->begin;
  const LaneSplit split = lane_split_of(target);
  const uint own = min(id, size - 1);
  float4 total = vload4(0, sum);
  for (uint slice = 0; slice < split.slices; ++slice)
    total += space->sums[own / split.target_sets][own % split.target_sets + slice * split.target_sets];
  vstore4(total, 0, sum);
  for (uint j = 0; j < size; ++j) {
    const float depth = p2p_pair(space->own[id], space->own[j], true, true, sum);
    sum[3] += j != id ? depth : 0;
  }
}
