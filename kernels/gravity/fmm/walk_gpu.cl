// The walk for GPUs: one group of LEAF_SIZE lanes a cell. Lanes judge one source each and queue it by its
// verdict. They then take one expansion each. near_gpu.h has what a leaf does with the rest. See walk.h.
//
// With NEAR_LISTS, walk_leaves only lists the rest, and near_gpu.cl follows it. One kernel for both is faster
// for the plain law, and needs no lists. For the others it has too many registers and instructions.
#include "group.h"
#include "near_gpu.h"

INLINE Progress begin_walk(local Workspace* space, global const Node* nodes, global const float4* moments,
                           global const float4* locals, global const uint2* heads, uint cell, Sums* sums) {
  const Progress progress = {inherit(nodes, moments, locals, heads, cell, (uint)get_local_id(0), sums),
                             nodes[cell].cell_above == NO_NODE};
  if (get_local_id(0) == 0 && progress.top > 0) space->stack[0] = cell;
  return progress;
}

// Judges the next sources, and returns whether they were the last. If `listing`, those that a leaf takes at
// its particles are queued as entries for a list.
INLINE bool sift(local Workspace* space, Progress* p, global const Node* nodes, global const float4* moments,
                 global const uint* entries, global const uint* links, const Target* target, bool leaf,
                 bool listing, float2 safe_errors) {
  const uint id = get_local_id(0);
  while (p->top < WIDTH && p->head.x != NO_NODE) {
    if (id < p->head.y) space->stack[p->top + id] = entries[(size_t)p->head.x * LIST_CHUNK + id];
    p->top += p->head.y;
    p->head = (uint2)(links[p->head.x], LIST_CHUNK);
  }
  SYNC();
  const uint taken = min(p->top, (uint)clamp(WIDE_STACK - (int)p->top, 1, (int)WIDTH));
  p->top -= taken;

  enum Verdict verdict = SKIP;
  uint node = 0;
  bool banded = false;
  uint4 span = 0;
  if (id < taken) {
    node = space->stack[p->top + id];
    const Point sphere = sphere_of(nodes, moments, node);
    const Source source = source_of(nodes, moments, node, target->softenings);
    span = source.span;
    verdict = judge(target, &source, separation(target->sphere, sphere), safe_errors);
    if (leaf && may_be_inside(verdict, target, &source)) {
      float nearest = INFINITY;
      for (uint i = 0; i < target->end - target->begin; ++i)
        nearest = fmin(nearest, smooth_square(separation(space->own[i], sphere), source.softenings));
      if (converges_at_particles(target->allowance, &source, nearest)) verdict = INSIDE;
      banded = needs_bands(0, target->allowance, &source, nearest);
    }
  }

  const uint4 votes = vote(space, verdict);
  const uint4 before = popcount(votes & ((1U << id) - 1));
  if (verdict == FAR) space->far[(p->far_end + before.x) % QUEUE] = node;
  const uint entry = node | (verdict != INSIDE ? 0 : banded ? AT_PARTICLES | WITH_BANDS : AT_PARTICLES);
  if (listing) {
    if (verdict == NEAR || verdict == INSIDE)
      space->near[(p->near_end + before.z + before.w) % QUEUE] = entry;
    p->near_end += popcount(votes.z | votes.w);
  } else {
    queue_near(space, p, verdict, votes, entry, span);
  }
  if (verdict == OPEN) {
    space->stack[p->top + 2 * before.y] = span.z;
    space->stack[p->top + 2 * before.y + 1] = span.w;
  }
  p->far_end += popcount(votes.x);
  p->top += 2 * popcount(votes.y);
  SYNC();
  return p->top == 0 && p->head.x == NO_NODE;
}

#ifdef MIXED
// Takes the bands of the sources of those lanes that `need` them, with one lane for each band of each.
INLINE void take_bands(local Workspace* space, bool need, uint node, float4 apart, Softenings softenings,
                       global const float4* moments, float2 own_band, float target_radius, float* sums) {
  const uint id = get_local_id(0);
  uint votes;
  ballot(space, need, 1, &votes);
  if (need) {
    const uint place = popcount(votes & ((1U << id) - 1));
    space->tile[place] = apart;
    space->tile[WIDTH + place] = (float4)(softenings.least, softenings.most, softenings.typical, 0);
    ((local uint*)(space->tile + WIDTH + place))[3] = node;
  }
  SYNC();
  for (uint k = id / BANDS; k < popcount(votes); k += WIDTH / BANDS) {
    const float4 d = space->tile[k];
    const float4 rest = space->tile[WIDTH + k];
    const Geometry geometry = {{d.x, d.y, d.z}, d.w, target_radius, 1};
    const float band[2] = {own_band.x, own_band.y};
    const float range[3] = {rest.x, rest.y, rest.z};
    float source[4 * QUADS];
    load_bands(BAND_EXPANSIONS(moments, as_uint(rest.w)), source);
    add_band_field(source, &geometry, band, range, sums);
  }
  SYNC();
}
#endif

// Takes queued expansions while there are enough for every lane, or all of them if these are the last.
INLINE void take_far(local Workspace* space, Progress* p, bool last, global const Node* nodes,
                     global const float4* moments, global const float2* bands, const Target* target,
                     Sums* sums) {
  while (p->far_end - p->far_begin >= (last ? 1 : WIDTH)) {
    const uint place = p->far_begin + get_local_id(0);
    const uint node = space->far[min(place, p->far_end - 1) % QUEUE];
    const Source source = source_of(nodes, moments, node, target->softenings);
    const float3 d = separation(target->sphere, sphere_of(nodes, moments, node));
    const float radius = target->sphere.at.w;
    if (place < p->far_end) {
      const Geometry geometry = {{d.x, d.y, d.z}, source.radius, radius, 1};
      float terms[4 * QUADS];
      load_expansion(EXPANSION(moments, node), 1, ORDER, terms);
      add_main_field(terms, &geometry, source.softenings.typical, sums->main);
    }
#ifdef MIXED
    const bool need = place < p->far_end &&
                      needs_bands(radius, target->allowance, &source, smooth_square(d, source.softenings));
    take_bands(space, need, node, (float4)(d, source.radius), source.softenings, moments,
               bands[get_local_id(0) % BANDS], radius, sums->band);
#endif
    p->far_begin = min(p->far_begin + WIDTH, p->far_end);
  }
}

// Sums the lanes' terms into `groups` expansions, laid out as in a record. Lane k is in group k % groups.
// Rows of the table are padded, to spread them over the banks.
INLINE void total_terms(local Workspace* space, const float* sums, int terms, int groups, local float* out) {
  local float* table = (local float*)space->tile;
  const uint id = get_local_id(0);
#pragma unroll
  for (int base = 0; base < terms; base += WIDTH) {
#pragma unroll
    for (int n = 0; n < WIDTH; ++n) {
      if (base + n < terms) table[n * (WIDTH + 1) + id] = sums[base + n];
    }
    SYNC();
    const uint n = base + id;
#pragma unroll
    for (int group = 0; group < groups; ++group) {
      float total = 0;
      if (n < terms) {
#pragma unroll
        for (int k = group; k < WIDTH; k += groups) total += table[id * (WIDTH + 1) + k];
      }
      if (n < (terms + 3) / 4 * 4) out[4 * (n / 4 * groups + group) + n % 4] = total;
    }
    SYNC();
  }
}

INLINE void total_lanes(local Workspace* space, const Sums* sums) {
  total_terms(space, sums->main, TERMS, 1, space->totals);
#ifdef MIXED
  total_terms(space, sums->band, BAND_TERMS, BANDS, space->totals + 4 * QUADS);
#endif
}

// Moves queued entries to a list while they fill a chunk, or all of them if these are the last.
INLINE void extend_list(local Workspace* space, Progress* p, bool last, global uint* entries,
                        global uint* links, CELL_PARAMETERS, uint2* list) {
  const uint id = get_local_id(0);
  while (p->near_end - p->near_begin >= (last ? 1 : LIST_CHUNK)) {
    if (id == 0) space->chunk = atomic_inc(chunks_used);
    SYNC();
    const uint chunk = space->chunk;
    const uint length = min(p->near_end - p->near_begin, (uint)LIST_CHUNK);
    if (chunk < chunk_capacity) {
      if (id < length) entries[(size_t)chunk * LIST_CHUNK + id] = space->near[(p->near_begin + id) % QUEUE].x;
      if (id == 0) links[chunk] = list->x;
      *list = (uint2)(chunk, length);
    }
    p->near_begin += length;
    SYNC();
  }
}

kernel GROUP_OF_WIDTH void walk_cells(WALK_PARAMETERS, CELL_PARAMETERS) {
  local Workspace space;
  const uint id = get_local_id(0);
  const uint cell = cells[first + get_group_id(0)];
  const uint slot = nodes[cell].slot;
  // PoCL 7 compiles the kernel wrongly if an idle cell returns here.
  const bool idle = is_idle(nodes + cell, partial);
  const Target target = target_of(nodes, moments, cell, tolerance, softening_squared);
  Sums sums;
  Progress p = begin_walk(&space, nodes, moments, locals, heads, cell, &sums);
  uint2 list = (uint2)(NO_NODE, 0);
  for (bool last = idle; !last;) {
    last = sift(&space, &p, nodes, moments, entries, links, &target, false, true, safe_errors);
    take_far(&space, &p, last, nodes, moments, bands, &target, &sums);
    extend_list(&space, &p, last, entries, links, chunks_used, chunk_capacity, &list);
  }
  total_lanes(&space, &sums);
  for (uint q = id; q < RECORD_QUADS - HEAD_QUADS && !idle; q += WIDTH)
    EXPANSION(locals, slot)[q] = vload4(q, space.totals);
  if (id == 0) heads[slot] = list;
}

kernel GROUP_OF_WIDTH void walk_leaves(WALK_PARAMETERS, LEAF_PARAMETERS LIST_PARAMETERS) {
  local Workspace space;
  const uint id = get_local_id(0);
  const uint leaf = cells[first + get_group_id(0)];
  if (is_idle(nodes + leaf, partial)) return;
  const uint stored = nodes[leaf].span.z;
  const Target target = target_of(nodes, moments, leaf, tolerance, softening_squared);
  const uint own_place = load_leaf(&space, &target, stored, particles, softening_squared);
  float sum[4] = {0, 0, 0, 0};
  Sums sums;
  Progress p = begin_walk(&space, nodes, moments, locals, heads, leaf, &sums);
#ifdef NEAR_LISTS
  uint2 list = (uint2)(NO_NODE, 0);
  for (bool last = false; !last;) {
    last = sift(&space, &p, nodes, moments, entries, links, &target, true, true, safe_errors);
    take_far(&space, &p, last, nodes, moments, bands, &target, &sums);
    extend_list(&space, &p, last, entries, links, chunks_used, chunk_capacity, &list);
  }
  if (id == 0) near_heads[get_group_id(0)] = list;
#else
  begin_near(&space, &target);
  for (bool last = false; !last;) {
    last = sift(&space, &p, nodes, moments, entries, links, &target, true, false, safe_errors);
    take_far(&space, &p, last, nodes, moments, bands, &target, &sums);
    take_clumps(&space, &p, nodes, moments, bands, particles, own_place, &target, sum);
    while (p.near_end - p.near_begin >= (last ? 1 : LEAVES_PER_TILE))
      take_near(&space, &p, particles, &target, softening_squared);
  }
  end_near(&space, &target, sum);
#endif

  total_lanes(&space, &sums);
  const Targets targets = own_target(particles, own_place);
#pragma unroll
  for (int n = 0; n < TERMS; ++n) sums.main[n] = space.totals[n];
#ifdef MIXED
  for (uint k = 0; k < BANDS; ++k) {
    const float weight = weights_in_band(bands[k], &targets);
#pragma unroll
    for (int n = 0; n < BAND_TERMS; ++n)
      sums.main[n] = MULADD(weight, space.totals[4 * (QUADS + n / 4 * BANDS + k) + n % 4], sums.main[n]);
  }
#endif
  add_locals_at(sums.main, target.sphere, &targets, sum);
  if (id < target.end - target.begin)
    forces[stored + id] = (float4)(sum[0], sum[1], sum[2], 0 - sum[3]) * gravitational_constant;
}
