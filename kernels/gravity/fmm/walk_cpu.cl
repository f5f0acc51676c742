// The CPU form of the walk of walk.h. One work-item takes each cell. It applies the MAC to one source at a
// time, and uses its vectors for sixteen M2L interactions, or sixteen source particles of P2P, at once.
#include "constants.h"
#include "real.h"
// This header needs real.h.
#include "lanes.h"

typedef float16 lane;
#define LANE_INVERSE_ROOT inverse_roots
#define SUMMING_LANES LANES
#define ONE_SOURCE_AT_A_TIME
// This header needs all of the above.
#include "walk.h"

enum { VECTORS = LEAF_SIZE / LANES, TILE = 16 * LANES };

#define LANE_IDS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

// M2L sources that wait until there is one for every lane.
typedef struct {
  uint count;
  global const float4* expansions[LANES];
  // The columns are the offset to the target, the source's radius, and the least, largest and typical
  // softening.
  float columns[7][LANES];
} Batch;

typedef struct {
  uint2 head;  // What is left of the inherited list.
  uint top;
  uint stack[33 + IMAGES];
  Batch m2l_queue;
#ifdef BANDED
  Batch band_queue;
  lane band[2];  // The bounds of each lane's band.
#endif
  Sums sums;
} Walk;

// Reads one quad of each lane's expansion, as four vectors of one term each.
INLINE void transpose(global const float4* const* expansions, uint quad, lane* out) {
  float16 rows[4];
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    rows[r] = (float16)(expansions[4 * r][quad], expansions[4 * r + 1][quad], expansions[4 * r + 2][quad],
                        expansions[4 * r + 3][quad]);
  }
  out[0] = (float16)(rows[0].s048c, rows[1].s048c, rows[2].s048c, rows[3].s048c);
  out[1] = (float16)(rows[0].s159d, rows[1].s159d, rows[2].s159d, rows[3].s159d);
  out[2] = (float16)(rows[0].s26ae, rows[1].s26ae, rows[2].s26ae, rows[3].s26ae);
  out[3] = (float16)(rows[0].s37bf, rows[1].s37bf, rows[2].s37bf, rows[3].s37bf);
}

INLINE void load_bands(global const float4* expansions, lane* out) {
  global const float4* own[LANES];
#pragma unroll
  for (int k = 0; k < LANES; ++k) own[k] = expansions + k % BANDS;
#pragma unroll
  for (int q = 0; q < BAND_QUADS; ++q) transpose(own, q * BANDS, out + 4 * q);
}

INLINE void begin_walk(Walk* walk, global const Node* nodes, global const float4* moments,
                       global const float4* locals, global const uint2* heads, global const float2* bands,
                       uint cell, float mean_density) {
  walk->head =
      inherit(nodes, moments, locals, heads, cell, mean_density, convert_float16(LANE_IDS), &walk->sums);
  walk->top = nodes[cell].cell_above == NO_NODE ? IMAGES : 0;
  for (uint image = 0; image < walk->top; ++image) walk->stack[image] = cell | image << NODE_DIGITS;
  walk->m2l_queue.count = 0;
#ifdef BANDED
  walk->band_queue.count = 0;
  for (int k = 0; k < LANES; ++k) {
    ((float*)&walk->band[0])[k] = bands[k % BANDS].x;
    ((float*)&walk->band[1])[k] = bands[k % BANDS].y;
  }
#endif
}

INLINE uint next_source(Walk* walk, global const uint* entries, global const uint* links) {
  if (walk->top > 0) return walk->stack[--walk->top];
  if (walk->head.x == NO_NODE) return NO_NODE;
  const uint node = entries[(size_t)walk->head.x * LIST_CHUNK + --walk->head.y];
  if (walk->head.y == 0) walk->head = (uint2)(links[walk->head.x], LIST_CHUNK);
  return node;
}

// Queues `count` expansions that follow each other, and returns whether the batch is full.
INLINE bool queue(Batch* batch, global const float4* expansions, uint count, float3 apart,
                  const Source* source) {
  const SofteningBounds softenings = source->softenings;
  const float values[7] = {apart.x,          apart.y,         apart.z,           source->radius,
                           softenings.least, softenings.most, softenings.typical};
  const uint first = batch->count;
#pragma unroll
  for (uint k = 0; k < count; ++k) {
    batch->expansions[first + k] = expansions + k;
#pragma unroll
    for (int column = 0; column < 7; ++column) batch->columns[column][first + k] = values[column];
  }
  batch->count = first + count;
  return first + count == LANES;
}

// Returns the batch's geometry, and marks it empty; its expansions and softenings stay readable. Spare lanes
// repeat the first, with no weight.
INLINE Geometry close_batch(Batch* batch, float target_radius) {
  for (uint k = batch->count; k < LANES; ++k) {
    batch->expansions[k] = batch->expansions[0];
    for (int column = 0; column < 7; ++column) batch->columns[column][k] = batch->columns[column][0];
  }
  const Geometry geometry = {
      {vload16(0, batch->columns[0]), vload16(0, batch->columns[1]), vload16(0, batch->columns[2])},
      vload16(0, batch->columns[3]),
      (lane)target_radius,
      select((lane)0, (lane)1, LANE_IDS < (int)batch->count)};
  batch->count = 0;
  return geometry;
}

static void flush_m2l(Walk* walk, float target_radius) {
  const Geometry geometry = close_batch(&walk->m2l_queue, target_radius);
  lane source[4 * QUADS];
#pragma unroll
  for (int q = 0; q < QUADS; ++q) transpose(walk->m2l_queue.expansions, q, source + 4 * q);
  m2l_main(source, &geometry, vload16(0, walk->m2l_queue.columns[6]), walk->sums.main);
}

#ifdef BANDED
static void flush_band_m2l(Walk* walk, float target_radius) {
  Batch* batch = &walk->band_queue;
  const Geometry geometry = close_batch(batch, target_radius);
  const lane range[3] = {vload16(0, batch->columns[4]), vload16(0, batch->columns[5]),
                         vload16(0, batch->columns[6])};
  lane source[4 * QUADS];
#pragma unroll
  for (int q = 0; q < BAND_QUADS; ++q) transpose(batch->expansions, q * BANDS, source + 4 * q);
  m2l_band(source, &geometry, walk->band, range, walk->sums.band);
}
#endif

// Pushes a source's children if it is to be opened, or queues it for M2L. Other interactions are left to the
// caller.
INLINE void open_or_queue_m2l(Walk* walk, enum Interaction interaction, global const float4* moments,
                              uint entry, const Source* source, float3 apart, const Target* target) {
  const uint node = NODE_OF(entry);
  const float radius = target->sphere.at.w;
  if (interaction == OPEN) {
    walk->stack[walk->top++] = source->span.z | source->image;
    walk->stack[walk->top++] = source->span.w | source->image;
  } else if (interaction == M2L) {
    if (queue(&walk->m2l_queue, EXPANSION(moments, node), 1, apart, source)) flush_m2l(walk, radius);
#ifdef BANDED
    if (source->softenings.least < source->softenings.most &&
        needs_bands(radius, target->allowed_error, source,
                    smooth_length_squared(apart, source->softenings)) &&
        queue(&walk->band_queue, BAND_EXPANSIONS(moments, node), BANDS, apart, source))
      flush_band_m2l(walk, radius);
#endif
  }
}

// Sets out[4 k] to the sum of the lanes k, k + groups and so on.
INLINE void total_lanes(lane sums, int groups, float* out) {
  float values[LANES];
  vstore16(sums, 0, values);
#pragma unroll
  for (int width = LANES / 2; width >= groups; width /= 2) {
#pragma unroll
    for (int k = 0; k < width; ++k) values[k] += values[k + width];
  }
#pragma unroll
  for (int k = 0; k < groups; ++k) out[4 * k] = values[k];
}

// Does the M2L interactions that are still queued, and adds the lanes up into `totals`, laid out as in a
// record.
INLINE void end_walk(Walk* walk, float radius, float* totals) {
  if (walk->m2l_queue.count > 0) flush_m2l(walk, radius);
  for (int n = 0; n < 4 * QUADS; ++n) total_lanes(n < TERMS ? walk->sums.main[n] : (lane)0, 1, totals + n);
#ifdef BANDED
  if (walk->band_queue.count > 0) flush_band_m2l(walk, radius);
  for (int n = 0; n < 4 * BAND_QUADS; ++n)
    total_lanes(n < BAND_TERMS ? walk->sums.band[n] : (lane)0, BANDS,
                totals + 4 * (QUADS + n / 4 * BANDS) + n % 4);
#endif
}

// Walks cells of one level above the leaves, and writes each one's locals and list at its slot. One work-item
// takes each cell.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void walk_cells(WALK_PARAMETERS, CELL_PARAMETERS) {
  const uint cell = cells[first + get_global_id(0)];
  const uint slot = nodes[cell].slot;
  if (is_idle(nodes + cell, partial)) {
    heads[slot] = (uint2)(NO_NODE, 0);
    return;
  }
  const Target target = target_of(nodes, moments, cell, tolerance, softening_squared);
  Walk walk;
  begin_walk(&walk, nodes, moments, locals, heads, bands, cell, mean_density);
  uint2 list = (uint2)(NO_NODE, LIST_CHUNK);
  for (uint entry; (entry = next_source(&walk, entries, links)) != NO_NODE;) {
    const Source source = source_of(nodes, moments, entry, target.softenings);
    const float3 apart = separation(target.sphere, sphere_of_entry(nodes, moments, entry));
    const enum Interaction interaction = evaluate_mac(&target, &source, apart, error_limits);
    open_or_queue_m2l(&walk, interaction, moments, entry, &source, apart, &target);
    if (interaction != DEFER) continue;
    if (list.y == LIST_CHUNK) {
      const uint chunk = atomic_inc(chunks_used);
      if (chunk >= chunk_capacity) continue;
      links[chunk] = list.x;
      list = (uint2)(chunk, 0);
    }
    entries[(size_t)list.x * LIST_CHUNK + list.y++] = entry;
  }
  float totals[4 * (RECORD_QUADS - HEAD_QUADS)];
  end_walk(&walk, target.sphere.at.w, totals);
  for (int q = 0; q < RECORD_QUADS - HEAD_QUADS; ++q) EXPANSION(locals, slot)[q] = vload4(q, totals);
  heads[slot] = list;
}

// Sixteen of a leaf's particles, and their sums from M2P and L2P.
typedef struct {
  Targets targets;
  lane sum[4];
} Block;

// Source particles that wait for P2P, and each target's sums over earlier tiles. There is a column for each
// float of a Point.
typedef struct {
  lane columns[4 * PARTICLE_QUADS][TILE / LANES];
  uint count;
  lane sums[LEAF_SIZE][4];
} Tile;

INLINE void add_to_tile(Tile* tile, global const float4* particles, uint2 run, uint image) {
  global const float* from = (global const float*)(particles + (size_t)run.x * PARTICLE_QUADS);
  const uint first = tile->count;
  const float4 offset = in_image(0, image);
  const float offsets[3] = {offset.x, offset.y, offset.z};
  for (uint j = 0; j < run.y; ++j) {
#pragma unroll
    for (int k = 0; k < 4 * PARTICLE_QUADS; ++k) {
      const float value = from[j * 4 * PARTICLE_QUADS + k];
      ((float*)tile->columns[k])[first + j] = IMAGES > 1 && k < 3 ? value + offsets[k % 3] : value;
    }
  }
  tile->count = first + run.y;
}

// Does P2P from the tile to each of the leaf's particles, and empties it. With `themselves`, the tile starts
// with those same particles, and each one's potential on itself is left out.
INLINE void p2p_tile(Tile* tile, global const float4* particles, uint2 own, float softening_squared,
                     bool themselves) {
  for (uint j = tile->count; j % LANES != 0; ++j) {
    for (int k = 0; k < 4 * PARTICLE_QUADS; ++k)
      ((float*)tile->columns[k])[j] = k == 3 ? 0 : ((float*)tile->columns[k])[0];
  }
  const uint groups = (tile->count + LANES - 1) / LANES;
  tile->count = 0;
#ifdef MIXED
  for (uint g = 0; g < groups; ++g) tile->columns[7][g] = PREPARED(tile->columns[7][g], inverse_roots);
#endif
  for (uint i = 0; i < own.y; ++i) {
    const Point target = prepared_particle(particles, own.x + i, softening_squared);
    lane sum[4] = {tile->sums[i][0], tile->sums[i][1], tile->sums[i][2], tile->sums[i][3]};
    for (uint g = 0; g < groups; ++g) {
#define APART(axis, k) \
  SEPARATION(tile->columns[k][g], tile->columns[4 + k][g], target.at.axis, target.residue.axis)
      const lane d[3] = {APART(x, 0), APART(y, 1), APART(z, 2)};
#ifdef MIXED
      const lane softening = PREPARED_OF_PAIR(tile->columns[7][g], (lane)target.residue.w);
#else
      const lane softening = target.residue.w;
#endif
      const lane depth = p2p(d, tile->columns[3][g], softening, true, SELDOM_WITHIN_REACH, sum);
      sum[3] += themselves ? select((lane)0, depth, LANE_IDS + (int)(g * LANES) != (int)i) : depth;
    }
#pragma unroll
    for (int k = 0; k < 4; ++k) tile->sums[i][k] = sum[k];
  }
}

static void flush_p2p(Tile* tile, global const float4* particles, uint2 own, float softening_squared) {
  p2p_tile(tile, particles, own, softening_squared, false);
}

// The smooth_length_squared() from a point to the nearest target particle.
INLINE float nearest_square(const Block* blocks, uint count, Point point, SofteningBounds softenings) {
  lane nearest = INFINITY;
  for (uint v = 0; v < count; ++v) {
    lane d[3];
    separations(&blocks[v].targets, point, d);
    nearest = min(nearest, softened_squares(d, 0));
  }
  const float8 eight = min(nearest.lo, nearest.hi);
  const float4 four = min(eight.lo, eight.hi);
  return smooth_length_squared((float3)(sqrt(min(min(four.x, four.y), min(four.z, four.w))), 0, 0),
                               softenings);
}

INLINE void begin_block(Block* block, global const float4* particles, uint2 run, uint first) {
  float columns[8][LANES];
  for (uint i = 0; i < LANES; ++i) {
    global const float* own =
        (global const float*)(particles + (size_t)(run.x + min(first + i, run.y - 1)) * PARTICLE_QUADS);
#pragma unroll
    for (int k = 0; k < 8; ++k) columns[k][i] = k < 4 * PARTICLE_QUADS ? own[k] : 0;
  }
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    block->targets.at[axis] = vload16(0, columns[axis]);
    block->targets.residue[axis] = vload16(0, columns[4 + axis]);
  }
  block->targets.softening_squared = vload16(0, columns[7]);
  for (int k = 0; k < 4; ++k) block->sum[k] = 0;
}

// Finishes the walk for leaves, and writes their particles' forces. One work-item takes each leaf.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void walk_leaves(WALK_PARAMETERS, LEAF_PARAMETERS) {
  const uint leaf = cells[first + get_global_id(0)];
  if (is_idle(nodes + leaf, partial)) return;
  const Target target = target_of(nodes, moments, leaf, tolerance, softening_squared);
  const uint2 own = nodes[leaf].span.zy;
  const uint vectors = (own.y + LANES - 1) / LANES;
  Block blocks[VECTORS];
  for (uint v = 0; v < vectors; ++v) begin_block(blocks + v, particles, own, v * LANES);
  Tile tile;
  tile.count = 0;
  for (uint i = 0; i < own.y; ++i) tile.sums[i][0] = tile.sums[i][1] = tile.sums[i][2] = tile.sums[i][3] = 0;
  add_to_tile(&tile, particles, own, 0);
  p2p_tile(&tile, particles, own, softening_squared, true);

  Walk walk;
  begin_walk(&walk, nodes, moments, locals, heads, bands, leaf, mean_density);
  for (uint entry; (entry = next_source(&walk, entries, links)) != NO_NODE;) {
    const Point sphere = sphere_of_entry(nodes, moments, entry);
    const Source source = source_of(nodes, moments, entry, target.softenings);
    const float3 apart = separation(target.sphere, sphere);
    const enum Interaction interaction = evaluate_mac(&target, &source, apart, error_limits);
    if (is_m2p_candidate(interaction, &target, &source)) {
      const float nearest = nearest_square(blocks, vectors, sphere, source.softenings);
      if (accepts_m2p(target.allowed_error, &source, nearest)) {
        const bool banded = needs_bands(0, target.allowed_error, &source, nearest);
        for (uint v = 0; v < vectors; ++v)
          m2p(nodes, moments, bands, entry, &source, banded, &blocks[v].targets, blocks[v].sum);
        continue;
      }
    }
    open_or_queue_m2l(&walk, interaction, moments, entry, &source, apart, &target);
    if (interaction != P2P) continue;
    add_to_tile(&tile, particles, source.span.zy, source.image);
    if (tile.count > TILE - LEAF_SIZE) flush_p2p(&tile, particles, own, softening_squared);
  }
  flush_p2p(&tile, particles, own, softening_squared);
  float totals[4 * (RECORD_QUADS - HEAD_QUADS)];
  end_walk(&walk, target.sphere.at.w, totals);

  float columns[4][LEAF_SIZE];
  for (uint v = 0; v < vectors; ++v) {
    lane terms[TERMS];
#pragma unroll
    for (int n = 0; n < TERMS; ++n) terms[n] = totals[n];
#ifdef BANDED
    for (uint k = 0; k < BANDS; ++k) {
      const lane weight = weights_in_band(bands[k], &blocks[v].targets);
#pragma unroll
      for (int n = 0; n < BAND_TERMS; ++n)
        terms[n] = MULADD(weight, (lane)totals[4 * (QUADS + n / 4 * BANDS + k) + n % 4], terms[n]);
    }
#endif
    l2p(terms, target.sphere, mean_density, &blocks[v].targets, blocks[v].sum);
    for (int k = 0; k < 4; ++k) vstore16(blocks[v].sum[k], v, columns[k]);
  }
  for (uint i = 0; i < own.y; ++i) {
    float sum[4];
    for (int k = 0; k < 4; ++k) {
      total_lanes(tile.sums[i][k], 1, sum + k);
      sum[k] += columns[k][i];
    }
    forces[own.x + i] = (float4)(sum[0], sum[1], sum[2], 0 - sum[3]) * gravitational_constant;
  }
}
