// The pairs of particles in the walk of walk_gpu.cl. Needs group.h.
//
// Each lane has one of the leaf's particles. The sources of several leaves are fetched at once and packed
// into a tile, so that their latencies overlap and the loop is long.
//
// The spline's loop costs nearly three times as much as Newton's. So the sources that may be within reach of
// the leaf are packed from the back of the tile, and the others from its front. A few particles of wide
// reach, such as a halo's in a disk, would send every source to the back. They are left out of that choice,
// and all the lanes then share their pairs with the front.

INLINE void put_in_tile(local Workspace* space, uint place, Point particle) {
  space->tile[place] = particle.at;
#if defined(EXTENDED)
  space->residues[place] = particle.residue;
#elif defined(MIXED)
  ((local float*)space->softenings)[place] = particle.residue.w;
#endif
}

INLINE Point from_tile(local const Workspace* space, uint place) {
  Point particle = {space->tile[place]};
#if defined(EXTENDED)
  particle.residue = space->residues[place];
#elif defined(MIXED)
  particle.residue.w = ((local const float*)space->softenings)[place];
#endif
  return particle;
}

// Returns the depth of the source's potential.
INLINE float pull_on(Point own, Point source, bool unsoftened, enum Reach reach, float* sum) {
  const float3 apart = separation(source, own);
  const float d[3] = {apart.x, apart.y, apart.z};
#ifdef MIXED
  own.residue.w = PREPARED_OF_PAIR(own.residue.w, source.residue.w);
#endif
  return add_pull(d, source.at.w, own.residue.w, unsoftened, reach, sum);
}

// Of the tile's particles from `begin` to `end`. Massless ones pad them to whole rounds of the loop.
INLINE float4 pull_of_tile(local const Workspace* space, uint begin, uint end, Point own, bool unsoftened,
                           enum Reach reach) {
  const uint round = reach == OFTEN_WITHIN_REACH ? 4 : 8;
  float sum[4] = {0, 0, 0, 0};
  for (uint j = begin / 4; 4 * j < end; j += round / 4) {
#pragma unroll
    for (uint k = 0; k < round; ++k) {
      Point source = from_tile(space, 4 * j + k);
#if defined(MIXED) && !defined(EXTENDED)
      // One read serves four.
      const float4 four = space->softenings[j + k / 4];
      source.residue.w = k % 4 == 0 ? four.x : k % 4 == 1 ? four.y : k % 4 == 2 ? four.z : four.w;
#endif
      sum[3] += pull_on(own, source, unsoftened, reach, sum);
    }
  }
  return (float4)(sum[0], sum[1], sum[2], sum[3]);
}

// One lane's part in the pairs.
typedef struct {
  float4 own;     // The acceleration and the depth of the potential of its particle.
  uint wide;      // The lanes whose particles are of wide reach, as bits.
  float4 shared;  // Its part of the sum for one of those.
} Near;

// Lane k helps with wide particle k % wide_slots(), which may be spare.
INLINE uint wide_slots(const Near* near) {
  return 1U << (32 - clz(popcount(near->wide) - 1));
}

// Once the leaf's particles are in the workspace. The box has a margin for rounding.
INLINE Near begin_near(local Workspace* space, const Target* target) {
  Near near = {(float4)0, 0, (float4)0};
#ifdef SPLINE
  const uint id = get_local_id(0);
  const uint size = target->end - target->begin;
#if defined(MIXED) && !defined(NOWIDE)
  const bool wide = id < size && space->own[id].residue.w < 0.9F * prepared_softening(target->softenings.z);
  ballot(space, wide, 1, &near.wide);
  if (popcount(near.wide) > MOST_WIDE) near.wide = 0;
  if (near.wide >> id & 1) space->wide[popcount(near.wide & ((1U << id) - 1))] = id;
#endif
  SYNC();
  float4 low = (float4)(0, 0, 0, NO_SOFTENING);
  float3 high = 0;
  for (uint i = 0; i < size; ++i) {
    if (near.wide >> i & 1) continue;
    const float3 offset = separation(space->own[i], target->sphere);
    low = min(low, (float4)(offset, space->own[i].residue.w));
    high = max(high, offset);
  }
  if (id == 0) {
    space->box[0] = (float4)((high + low.xyz) / 2, low.w);
    space->box[1] = (float4)((high - low.xyz) / 2 + 0x1p-20F * target->sphere.at.w, 0);
  }
#endif
  return near;
}

INLINE bool may_be_within_reach(local const Workspace* space, const Target* target, Point source) {
  const float3 gap =
      max(fabs(separation(source, target->sphere) - space->box[0].xyz) - space->box[1].xyz, (float3)0);
  const float inverse_reach = min(space->box[0].w, source.residue.w);
  return MULADD(gap.z, gap.z, MULADD(gap.y, gap.y, gap.x * gap.x)) * (inverse_reach * inverse_reach) < 1;
}

// This lane's part of the front of the tile, for its wide particle.
INLINE float4 shared_pull(local const Workspace* space, const Near* near, uint front) {
  const uint slots = wide_slots(near);
  const Point own =
      space->own[space->wide[min((uint)get_local_id(0) & (slots - 1), popcount(near->wide) - 1)]];
  float sum[4] = {0, 0, 0, 0};
#pragma unroll 2
  for (uint j = (uint)get_local_id(0) / slots; j < front; j += WIDTH / slots)
    sum[3] += pull_on(own, from_tile(space, j), false, OFTEN_WITHIN_REACH, sum);
  return (float4)(sum[0], sum[1], sum[2], sum[3]);
}

// Takes the next queued leaves.
INLINE void take_near(local Workspace* space, Progress* p, global const float4* particles,
                      const Target* target, float softening_squared, Near* near) {
  const uint id = get_local_id(0);
  Point fetched[LEAVES_PER_TILE];
  uint lengths[LEAVES_PER_TILE];
  uint within[LEAVES_PER_TILE] = {0};
#pragma unroll
  for (uint k = 0; k < LEAVES_PER_TILE; ++k) {
    const uint2 run = space->near[min(p->near_begin + k, p->near_end - 1) % QUEUE];
    lengths[k] = p->near_begin + k < p->near_end ? run.y : 0;
    fetched[k] = prepared_particle(particles, run.x + min(id, run.y - 1), softening_squared);
  }
  p->near_begin = min(p->near_begin + LEAVES_PER_TILE, p->near_end);
#ifdef SPLINE
  uint flags = 0;
#pragma unroll
  for (uint k = 0; k < LEAVES_PER_TILE; ++k)
    flags |= (uint)(id < lengths[k] & may_be_within_reach(space, target, fetched[k])) << k;
  ballot(space, flags, LEAVES_PER_TILE, within);
#endif
  uint front = 0;
  uint back = TILE;
#pragma unroll
  for (uint k = 0; k < LEAVES_PER_TILE; ++k) {
    const uint before = popcount(within[k] & ((1U << id) - 1));
    back -= popcount(within[k]);
    if (id < lengths[k])
      put_in_tile(space, within[k] >> id & 1 ? back + before : front + id - before, fetched[k]);
    front += lengths[k] - popcount(within[k]);
  }
  if (id < 12)
    put_in_tile(space, id < 8 ? front + id : back + id - 12, (Point){(float4)0, (float4)(0, 0, 0, 1)});
  SYNC();

  // Two loops, so that the usual one has no test in it.
  const bool unsoftened = target->softenings.x <= SOFTENING_FLOOR;
  const Point own = space->own[id];
#ifdef SPLINE
  const float4 beyond = pull_of_tile(space, 0, front, own, false, BEYOND_REACH);
  if ((near->wide >> id & 1) == 0) near->own += beyond;
  if (near->wide != 0) near->shared += shared_pull(space, near, front);
  near->own += unsoftened ? pull_of_tile(space, back, TILE, own, true, OFTEN_WITHIN_REACH)
                          : pull_of_tile(space, back, TILE, own, false, OFTEN_WITHIN_REACH);
#else
  near->own += unsoftened ? pull_of_tile(space, 0, front, own, true, BEYOND_REACH)
                          : pull_of_tile(space, 0, front, own, false, BEYOND_REACH);
#endif
  SYNC();
}

// Sets sum[0..3] to all the pairs of this lane's particle, with those among the leaf's own `size`.
INLINE void end_near(local Workspace* space, Near* near, uint size, float* sum) {
  const uint id = get_local_id(0);
#if defined(SPLINE) && defined(MIXED)
  space->tile[id] = near->shared;
  SYNC();
  if (near->wide >> id & 1) {
    for (uint k = popcount(near->wide & ((1U << id) - 1)); k < WIDTH; k += wide_slots(near))
      near->own += space->tile[k];
  }
  SYNC();
#endif
  vstore4(near->own, 0, sum);
  for (uint j = 0; j < size; ++j) {
    const float depth = pull_on(space->own[id], space->own[j], true, OFTEN_WITHIN_REACH, sum);
    sum[3] += j != id ? depth : 0;
  }
}
