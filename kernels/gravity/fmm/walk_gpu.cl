// The GPU form of the walk of walk.h. One work-group of LEAF_SIZE lanes takes each cell. Each lane applies
// the MAC to one source, and queues it for its interaction. Once there are enough, each lane does one M2L.
// p2p_gpu.h has a leaf's P2P and M2P.
//
// With P2P_LISTS, walk_leaves only lists the sources for P2P and M2P, and the kernel of p2p_gpu.cl follows
// it. One kernel for both is faster for Plummer's kernel with one softening and no residues, and needs no
// lists. In the other cases it has too many registers and instructions.
#include "group.h"
#include "p2p_gpu.h"

enum Part { MAIN_SUMS, BAND_SUMS };

#ifdef PARKED_SUMS
INLINE local float4* parked_quad(local Workspace* space, enum Part part, int quad) {
  return space->parked[part == MAIN_SUMS ? quad - KEPT_QUADS : QUADS - KEPT_QUADS + quad] + get_local_id(0);
}

INLINE bool is_parked(enum Part part, int term) {
  return part == MAIN_SUMS ? term >= 4 * KEPT_QUADS && term < TERMS : term < BAND_TERMS;
}
#endif

// With PARKED_SUMS, adds the terms that this lane keeps in local memory to those there, or stores them if it
// is the `first` time. It leaves zeros in `sums`, which take no registers until the next M2L.
INLINE void park(local Workspace* space, enum Part part, bool first, float* sums) {
#ifdef PARKED_SUMS
#pragma unroll
  for (int q = 0; q < QUADS; ++q) {
    if (!is_parked(part, 4 * q)) continue;
    float four[4] = {0, 0, 0, 0};
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      if (!is_parked(part, 4 * q + k)) continue;
      four[k] = sums[4 * q + k];
      sums[4 * q + k] = 0;
    }
    local float4* place = parked_quad(space, part, q);
    *place = first ? vload4(0, four) : *place + vload4(0, four);
  }
#endif
}

// Puts what park() has added up back in `sums`.
INLINE void unpark(local Workspace* space, enum Part part, float* sums) {
#ifdef PARKED_SUMS
#pragma unroll
  for (int n = 0; n < TERMS; ++n) {
    if (is_parked(part, n)) sums[n] = ((local float*)parked_quad(space, part, n / 4))[n % 4];
  }
#endif
}

INLINE WalkState begin_walk(local Workspace* space, global const Node* nodes, global const float4* moments,
                            global const float4* locals, global const uint2* heads, uint cell,
                            float mean_density, Sums* sums) {
  const WalkState progress = {
      inherit(nodes, moments, locals, heads, cell, mean_density, (uint)get_local_id(0), sums),
      nodes[cell].cell_above == NO_NODE ? IMAGES : 0};
  park(space, MAIN_SUMS, true, sums->main);
#ifdef BANDED
  park(space, BAND_SUMS, true, sums->band);
#endif
  const uint id = get_local_id(0);
  if (id < progress.top) space->stack[id] = cell | (id << NODE_DIGITS & IMAGE_BITS);
  return progress;
}

// Applies the MAC to the next sources, one for each lane, and returns whether they were the last. If
// `listing`, the sources that are neither accepted for M2L nor opened are queued as entries for a list.
INLINE bool classify_sources(local Workspace* space, WalkState* p, global const Node* nodes,
                             global const float4* moments, global const uint* entries,
                             global const uint* links, const Target* target, bool leaf, bool listing,
                             float4 error_limits) {
  const uint id = get_local_id(0);
  while (p->top < WIDTH && p->head.x != NO_NODE) {
    if (id < p->head.y) space->stack[p->top + id] = entries[(size_t)p->head.x * LIST_CHUNK + id];
    p->top += p->head.y;
    p->head = (uint2)(links[p->head.x], LIST_CHUNK);
  }
  SYNC();
  const uint taken = min(p->top, (uint)clamp(WIDE_STACK - (int)p->top, 1, (int)WIDTH));
  p->top -= taken;

  enum Interaction interaction = SKIP;
  uint node = 0;
  bool banded = false;
  uint4 span = 0;
  if (id < taken) {
    node = space->stack[p->top + id];
    const Point sphere = sphere_of_entry(nodes, moments, node);
    const Source source = source_of(nodes, moments, node, target->softenings);
    span = source.span;
    interaction = evaluate_mac(target, &source, separation(target->sphere, sphere), error_limits);
    if (leaf && is_m2p_candidate(interaction, target, &source)) {
      float nearest = INFINITY;
      for (uint i = 0; i < target->end - target->begin; ++i)
        nearest = fmin(nearest, smooth_length_squared(separation(space->own[i], sphere), source.softenings));
      if (accepts_m2p(target->allowed_error, &source, nearest)) interaction = M2P;
      banded = needs_bands(0, target->allowed_error, &source, nearest);
    }
  }

  const uint4 votes = vote(space, interaction);
  const uint4 before = popcount(votes & ((1U << id) - 1));
  if (interaction == M2L) space->m2l_queue[(p->m2l_end + before.x) % QUEUE] = node;
  const uint entry = node | (interaction != M2P ? 0 : banded ? M2P_ENTRY | WITH_BANDS : M2P_ENTRY);
  if (listing) {
    if (interaction == P2P || interaction == M2P)
      space->p2p_queue[(p->p2p_end + before.z + before.w) % QUEUE] = entry;
    p->p2p_end += popcount(votes.z | votes.w);
  } else {
    queue_p2p_and_m2p(space, p, interaction, votes, entry, span);
  }
  if (interaction == OPEN) {
    space->stack[p->top + 2 * before.y] = span.z | (node & IMAGE_BITS);
    space->stack[p->top + 2 * before.y + 1] = span.w | (node & IMAGE_BITS);
  }
  p->m2l_end += popcount(votes.x);
  p->top += 2 * popcount(votes.y);
  SYNC();
  return p->top == 0 && p->head.x == NO_NODE;
}

#ifdef BANDED
// Does M2L for the bands of the sources of those lanes that `need` them, with one lane for each band of each
// source.
INLINE void flush_band_m2l(local Workspace* space, bool need, uint node, float4 apart,
                           SofteningBounds softenings, global const float4* moments, float2 own_band,
                           float target_radius, float* sums) {
  const uint id = get_local_id(0);
  uint votes;
  ballot(space->votes, need, 1, &votes);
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
    m2l_band(fetch_moments(BAND_EXPANSIONS(moments, as_uint(rest.w)) + id % BANDS, BAND_ORDER, source),
             &geometry, band, range, sums);
    park(space, BAND_SUMS, false, sums);
  }
  SYNC();
}
#endif

// Does the queued M2L interactions while there are enough for every lane, or all of them if these are the
// `last`.
INLINE void flush_m2l(local Workspace* space, WalkState* p, bool last, global const Node* nodes,
                      global const float4* moments, global const float2* bands, const Target* target,
                      Sums* sums) {
  while (p->m2l_end - p->m2l_begin >= (last ? 1 : WIDTH)) {
    const uint place = p->m2l_begin + get_local_id(0);
    const uint node = space->m2l_queue[min(place, p->m2l_end - 1) % QUEUE];
    const Source source = source_of(nodes, moments, node, target->softenings);
    const float3 d = separation(target->sphere, sphere_of_entry(nodes, moments, node));
    const float radius = target->sphere.at.w;
    if (place < p->m2l_end) {
      const Geometry geometry = {{d.x, d.y, d.z}, source.radius, radius, 1};
      float terms[4 * QUADS];
      m2l_main(fetch_moments(EXPANSION(moments, NODE_OF(node)), ORDER, terms), &geometry,
               source.softenings.typical, sums->main);
      park(space, MAIN_SUMS, false, sums->main);
    }
#ifdef BANDED
    const bool need = place < p->m2l_end && needs_bands(radius, target->allowed_error, &source,
                                                        smooth_length_squared(d, source.softenings));
    flush_band_m2l(space, need, NODE_OF(node), (float4)(d, source.radius), source.softenings, moments,
                   bands[get_local_id(0) % BANDS], radius, sums->band);
#endif
    p->m2l_begin = min(p->m2l_begin + WIDTH, p->m2l_end);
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

INLINE void total_lanes(local Workspace* space, Sums* sums) {
  unpark(space, MAIN_SUMS, sums->main);
  total_terms(space, sums->main, TERMS, 1, space->totals);
#ifdef BANDED
  unpark(space, BAND_SUMS, sums->band);
  total_terms(space, sums->band, BAND_TERMS, BANDS, space->totals + 4 * QUADS);
#endif
}

// Moves queued entries to a list while they fill a chunk, or all of them if these are the last.
INLINE void extend_list(local Workspace* space, WalkState* p, bool last, global uint* entries,
                        global uint* links, CELL_PARAMETERS, uint2* list) {
  const uint id = get_local_id(0);
  while (p->p2p_end - p->p2p_begin >= (last ? 1 : LIST_CHUNK)) {
    if (id == 0) space->chunk = atomic_inc(chunks_used);
    SYNC();
    const uint chunk = space->chunk;
    const uint length = min(p->p2p_end - p->p2p_begin, (uint)LIST_CHUNK);
    if (chunk < chunk_capacity) {
      if (id < length)
        entries[(size_t)chunk * LIST_CHUNK + id] = space->p2p_queue[(p->p2p_begin + id) % QUEUE].x;
      if (id == 0) links[chunk] = list->x;
      *list = (uint2)(chunk, length);
    }
    p->p2p_begin += length;
    SYNC();
  }
}

// Walks cells of one level above the leaves, and writes each one's locals and list at its slot. One
// work-group takes each cell.
kernel GROUP_OF_WIDTH void walk_cells(WALK_PARAMETERS, CELL_PARAMETERS) {
  local Workspace space;
  const uint id = get_local_id(0);
  const uint cell = cells[first + get_group_id(0)];
  const uint slot = nodes[cell].slot;
  // PoCL 7 compiles the kernel wrongly if an idle cell returns here.
  const bool idle = is_idle(nodes + cell, partial);
  const Target target = target_of(nodes, moments, cell, tolerance, softening_squared);
  Sums sums;
  WalkState p = begin_walk(&space, nodes, moments, locals, heads, cell, mean_density, &sums);
  uint2 list = (uint2)(NO_NODE, 0);
  for (bool last = idle; !last;) {
    last = classify_sources(&space, &p, nodes, moments, entries, links, &target, false, true, error_limits);
    flush_m2l(&space, &p, last, nodes, moments, bands, &target, &sums);
    extend_list(&space, &p, last, entries, links, chunks_used, chunk_capacity, &list);
  }
  total_lanes(&space, &sums);
  for (uint q = id; q < RECORD_QUADS - HEAD_QUADS && !idle; q += WIDTH)
    EXPANSION(locals, slot)[q] = vload4(q, space.totals);
  if (id == 0) heads[slot] = list;
}

// Finishes the walk for leaves, and writes their particles' forces. One work-group takes each leaf, and each
// lane writes one particle.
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
  WalkState p = begin_walk(&space, nodes, moments, locals, heads, leaf, mean_density, &sums);
#ifdef P2P_LISTS
  uint2 list = (uint2)(NO_NODE, 0);
  for (bool last = false; !last;) {
    last = classify_sources(&space, &p, nodes, moments, entries, links, &target, true, true, error_limits);
    flush_m2l(&space, &p, last, nodes, moments, bands, &target, &sums);
    extend_list(&space, &p, last, entries, links, chunks_used, chunk_capacity, &list);
  }
  if (id == 0) p2p_heads[get_group_id(0)] = list;
#else
  start_p2p(&space, &target);
  for (bool last = false; !last;) {
    last = classify_sources(&space, &p, nodes, moments, entries, links, &target, true, false, error_limits);
    flush_m2l(&space, &p, last, nodes, moments, bands, &target, &sums);
    flush_m2p(&space, &p, nodes, moments, bands, particles, own_place, &target, sum);
    while (p.p2p_end - p.p2p_begin >= (last ? 1 : LEAVES_PER_TILE))
      flush_p2p(&space, &p, particles, &target, softening_squared);
  }
  finish_p2p(&space, &target, sum);
#endif

  total_lanes(&space, &sums);
  const Targets targets = own_target(particles, own_place);
#pragma unroll
  for (int n = 0; n < TERMS; ++n) sums.main[n] = space.totals[n];
#ifdef BANDED
  for (uint k = 0; k < BANDS; ++k) {
    const float weight = weights_in_band(bands[k], &targets);
#pragma unroll
    for (int n = 0; n < BAND_TERMS; ++n)
      sums.main[n] = MULADD(weight, space.totals[4 * (QUADS + n / 4 * BANDS + k) + n % 4], sums.main[n]);
  }
#endif
  l2p(sums.main, target.sphere, mean_density, &targets, sum);
  if (id < target.end - target.begin)
    forces[stored + id] = (float4)(sum[0], sum[1], sum[2], 0 - sum[3]) * gravitational_constant;
}
