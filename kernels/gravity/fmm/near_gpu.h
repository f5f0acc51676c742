// The sources that a leaf takes at each of its particles, in the walk of walk_gpu.cl. Needs group.h.
//
// The sources of several leaves are fetched at once and packed into a tile, so that their latencies overlap
// and the loop is long. A leaf fills only two thirds of the lanes on average. So each lane takes several of
// its particles, and a slice of the sources.
//
// The spline's loop costs nearly three times as much as Newton's, and residues add a third. Only sources that
// are close to the leaf need either. Those are packed from the back of the tile, and the others from its
// front, with EXTENDED as offsets from the leaf's centre.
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

// For the front of the tile.
INLINE Point as_offset(Point particle, const Target* target) {
#ifdef EXTENDED
  particle.at.xyz = separation(particle, target->sphere);
#endif
  return particle;
}

// Returns the depth of the source's potential.
INLINE float pull_on(Point own, Point source, bool close, bool unsoftened, float* sum) {
  const float3 apart = close ? separation(source, own) : source.at.xyz - own.at.xyz;
  const float d[3] = {apart.x, apart.y, apart.z};
#ifdef MIXED
  own.residue.w = PREPARED_OF_PAIR(own.residue.w, source.residue.w);
#endif
  return add_pull(d, source.at.w, own.residue.w, unsoftened, close ? OFTEN_WITHIN_REACH : BEYOND_REACH, sum);
}

// How the lanes divide a leaf's pairs. Lane k has team k % teams of the leaf's particles, and slice k / teams
// of the sources.
typedef struct {
  uint teams;
  uint slices;
} Division;

INLINE Division division_of(const Target* target) {
  const uint teams = (target->end - target->begin + TEAM - 1) / TEAM;
  const Division division = {teams, WIDTH / teams};
  return division;
}

// Adds the tile's particles from `begin` to `end` to this lane's sums.
INLINE void add_tile(local Workspace* space, const Target* target, uint begin, uint end, bool close,
                     bool unsoftened) {
  const uint id = get_local_id(0);
  const Division division = division_of(target);
  const uint slice = id / division.teams;
  Point own[TEAM];
  float sums[TEAM][4];
#pragma unroll
  for (uint t = 0; t < TEAM; ++t) {
    own[t] = space->own[id - slice * division.teams + t * division.teams];
    if (!close) own[t] = as_offset(own[t], target);
    vstore4(space->sums[t][id], 0, sums[t]);
  }
  // A longer loop would not stay in the instruction cache.
#pragma unroll 1
  for (uint j = begin + slice; j < end; j += division.slices) {
    const Point source = from_tile(space, j);
#pragma unroll
    for (uint t = 0; t < TEAM; ++t) sums[t][3] += pull_on(own[t], source, close, unsoftened, sums[t]);
  }
#pragma unroll
  for (uint t = 0; t < TEAM; ++t) space->sums[t][id] = vload4(0, sums[t]);
}

// Puts the leaf's particles, which are stored from that place, in the workspace. Returns the place of this
// lane's. Spare lanes repeat the last.
INLINE uint load_leaf(local Workspace* space, const Target* target, uint stored,
                      global const float4* particles, float softening_squared) {
  const uint id = get_local_id(0);
  const uint own_place = stored + min(id, target->end - target->begin - 1);
  space->own[id] = prepared_particle(particles, own_place, softening_squared);
  return own_place;
}

// Once the leaf's particles are in the workspace. The box has a margin for rounding.
INLINE void begin_near(local Workspace* space, const Target* target) {
  const uint id = get_local_id(0);
#pragma unroll
  for (uint t = 0; t < TEAM; ++t) space->sums[t][id] = 0;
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

// Queues the sources of the lanes whose verdict is NEAR or INSIDE. `votes` are those of vote().
INLINE void queue_near(local Workspace* space, Progress* p, enum Verdict verdict, uint4 votes, uint entry,
                       uint4 span) {
  const uint4 before = popcount(votes & ((1U << get_local_id(0)) - 1));
  if (verdict == NEAR) space->near[(p->near_end + before.z) % QUEUE] = span.zy;
  if (verdict == INSIDE) space->inside[before.w] = entry;
  p->near_end += popcount(votes.z);
  p->inside_count = popcount(votes.w);
}

// Read again wherever it is needed, which keeps registers free.
INLINE Targets own_target(global const float4* particles, uint index) {
  const Point own = particle_at(particles, index);
  const Targets targets = {
      {own.at.x, own.at.y, own.at.z}, {own.residue.x, own.residue.y, own.residue.z}, own.residue.w};
  return targets;
}

// Adds the queued clumps at this lane's particle to sum[0..3].
INLINE void take_clumps(local const Workspace* space, const Progress* p, global const Node* nodes,
                        global const float4* moments, global const float2* bands,
                        global const float4* particles, uint own_place, const Target* target, float* sum) {
  for (uint k = 0; k < p->inside_count; ++k) {
    const uint node = space->inside[k] & NODE_BITS;
    const Source clump = source_of(nodes, moments, node, target->softenings);
    const Targets targets = own_target(particles, own_place);
    add_node_at(nodes, moments, bands, node, &clump, space->inside[k] & WITH_BANDS, &targets, sum);
  }
}

// Takes the next queued leaves.
INLINE void take_near(local Workspace* space, Progress* p, global const float4* particles,
                      const Target* target, float softening_squared) {
  const uint id = get_local_id(0);
  Point fetched[LEAVES_PER_TILE];
  uint lengths[LEAVES_PER_TILE];
  uint close_lanes[LEAVES_PER_TILE] = {0};
#pragma unroll
  for (uint k = 0; k < LEAVES_PER_TILE; ++k) {
    const uint2 run = space->near[min(p->near_begin + k, p->near_end - 1) % QUEUE];
    lengths[k] = p->near_begin + k < p->near_end ? run.y : 0;
    fetched[k] = prepared_particle(particles, run.x + min(id, run.y - 1), softening_squared);
  }
  p->near_begin = min(p->near_begin + LEAVES_PER_TILE, p->near_end);
#ifdef CLOSE_SOURCES
  uint flags = 0;
#pragma unroll
  for (uint k = 0; k < LEAVES_PER_TILE; ++k)
    flags |= (uint)(id < lengths[k] & is_close(space, target, fetched[k])) << k;
  ballot(space, flags, LEAVES_PER_TILE, close_lanes);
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

  // Two loops, so that the usual one has no test in it.
  const bool unsoftened = target->softenings.x <= SOFTENING_FLOOR;
#ifdef CLOSE_SOURCES
  const bool close = true;
  const uint2 rest = (uint2)(back, TILE);
  if (front > 0) add_tile(space, target, 0, front, false, false);
#else
  const bool close = false;
  const uint2 rest = (uint2)(0, front);
#endif
  if (unsoftened) {
    add_tile(space, target, rest.x, rest.y, close, true);
  } else if (rest.x < rest.y) {
    add_tile(space, target, rest.x, rest.y, close, false);
  }
  SYNC();
}

// Adds all the pairs of this lane's particle to sum[0..3], with those within the leaf.
INLINE void end_near(local Workspace* space, const Target* target, float* sum) {
  const uint id = get_local_id(0);
  const uint size = target->end - target->begin;
  const Division division = division_of(target);
  const uint own = min(id, size - 1);
  float4 total = vload4(0, sum);
  for (uint slice = 0; slice < division.slices; ++slice)
    total += space->sums[own / division.teams][own % division.teams + slice * division.teams];
  vstore4(total, 0, sum);
  for (uint j = 0; j < size; ++j) {
    const float depth = pull_on(space->own[id], space->own[j], true, true, sum);
    sum[3] += j != id ? depth : 0;
  }
}
