// What both forms of the walk have in common. The includer defines `lane` and LANE_INVERSE_ROOT, and has
// real.h.
//
// Cells are walked from the top tier down. Each starts from the locals and the list of sources that the cell
// above left it, takes what it can as expansions, and leaves the rest to the cells below. Leaves finish the
// list, particle by particle where they must.
//
// A list is a chain of chunks of LIST_CHUNK nodes, of which only the first may be short. heads[slot] holds
// that chunk and its length. chunks_used may pass the capacity, and the host then walks again with more.

#include "node.h"
#include "pair.h"
// Each of these depends on those above it.
#include "record.h"

#include "acceptance.h"
#include "bands.h"
#include "expansion.h"
#include "radial.h"

#define WALK_PARAMETERS                                                                            \
  global const Node *restrict nodes, global const float4 *restrict moments, global float4 *locals, \
      global uint2 *heads, global uint *entries, global uint *links, float softening_squared,      \
      global const float2 *restrict bands, float tolerance, float2 safe_errors, uint partial,      \
      global const uint *restrict cells, uint first

#define CELL_PARAMETERS global uint *chunks_used, uint chunk_capacity

#define LEAF_PARAMETERS \
  global const float4 *restrict particles, float gravitational_constant, global float4 *restrict forces

// A cell's locals while it is walked, as the sum over the lanes. Lane k sums band k % BANDS.
typedef struct {
  lane main[TERMS];
#ifdef MIXED
  lane band[BAND_TERMS];
#endif
} Sums;

// In a `partial` walk, a cell none of whose particles is due has nothing to do, and nor have those below it.
INLINE bool is_idle(global const Node* cell, uint partial) {
  return partial && isinf(cell->bulk.z);
}

INLINE void add_main_field(lane* moments, const Geometry* geometry, lane softening_squared, lane* locals) {
  const lane squared = softened_squares(geometry->apart, softening_squared);
  const lane inverse = LANE_INVERSE_ROOT(squared);
  lane radials[ORDER + 1];
#ifdef SPLINE
  spline_radials(softened_squares(geometry->apart, 0), squared, inverse, softening_squared, 0, false, ORDER,
                 radials);
#else
  plummer_radials(1, ORDER, radials);
#endif
  add_field(moments, geometry, inverse, radials, ORDER, locals);
}

// band[0..1] are those of bands.h, and softenings[0..2] the least, the most and the typical of the pairs. A
// band that lies outside those has no field.
INLINE void add_band_field(lane* moments, const Geometry* geometry, const lane* band, const lane* softenings,
                           lane* locals) {
  const lane added = min(max(band[0], softenings[0]), softenings[1]);
  const lane removed = band[1] < INFINITY ? min(max(band[1], softenings[0]), softenings[1]) : softenings[2];
  const lane distance_squared = softened_squares(geometry->apart, 0);
  const lane squared = distance_squared + min(added, removed);
  const lane inverse = LANE_INVERSE_ROOT(squared);
  lane radials[ORDER + 1];
#ifdef SPLINE
  spline_radials(distance_squared, squared, inverse, added, removed, true, BAND_ORDER, radials);
#else
  lane sharp[ORDER + 1];
  plummer_radials(1, BAND_ORDER, sharp);
  plummer_radials(squared * inverse * LANE_INVERSE_ROOT(distance_squared + max(added, removed)), BAND_ORDER,
                  radials);
  const lane sign = added < removed ? (lane)1 : added > removed ? (lane)-1 : (lane)0;
#pragma unroll
  for (int m = 0; m <= BAND_ORDER; ++m) radials[m] = (sharp[m] - radials[m]) * sign;
#endif
  add_field(moments, geometry, inverse, radials, BAND_ORDER, locals);
}

// With its softening prepared.
INLINE Point prepared_particle(global const float4* particles, uint index, float softening_squared) {
  Point particle = particle_at(particles, index);
#ifdef MIXED
  softening_squared = particle.residue.w;
#endif
  particle.residue.w = prepared_softening(softening_squared);
  return particle;
}

// One of a leaf's particles in each lane.
typedef struct {
  lane at[3];
  lane residue[3];
  lane softening_squared;
} Targets;

INLINE void separations(const Targets* to, Point from, lane* out) {
  out[0] = SEPARATION(to->at[0], to->residue[0], from.at.x, from.residue.x);
  out[1] = SEPARATION(to->at[1], to->residue[1], from.at.y, from.residue.y);
  out[2] = SEPARATION(to->at[2], to->residue[2], from.at.z, from.residue.z);
}

INLINE lane weights_in_band(float2 band, const Targets* targets) {
  return WEIGHT_IN_BAND(band, targets->softening_squared, lane);
}

// Adds a node's acceleration and depth of potential at the targets to sum[0..3].
INLINE void add_node_at(global const Node* nodes, global const float4* moments, global const float2* bands,
                        uint node, const Source* clump, bool banded, const Targets* targets, lane* sum) {
  const Softenings softenings = clump->softenings;
  const Point sphere = sphere_of(nodes, moments, node);
  Geometry geometry = {.source_radius = (lane)sphere.at.w, .target_radius = (lane)0, .weight = (lane)1};
  separations(targets, sphere, geometry.apart);
  lane source[4 * QUADS];
  lane field[TERMS] = {sum[3], sum[0], sum[1], sum[2]};
  load_expansion(EXPANSION(moments, node), 1, ORDER, source);
  add_main_field(source, &geometry, softenings.typical, field);
#ifdef MIXED
  const lane range[3] = {(lane)softenings.least, (lane)softenings.most, (lane)softenings.typical};
#pragma unroll 1
  for (uint k = 0; k < (banded ? BANDS : 0); ++k) {
    if (k == 0 ? softenings.least == softenings.most
               : bands[k].y <= softenings.least || bands[k].x >= softenings.most)
      continue;
    const lane band[2] = {(lane)bands[k].x, (lane)bands[k].y};
    geometry.weight = weights_in_band(bands[k], targets);
    load_expansion(BAND_EXPANSIONS(moments, node) + k, BANDS, BAND_ORDER, source);
    add_band_field(source, &geometry, band, range, field);
  }
#endif
  sum[0] = field[1];
  sum[1] = field[2];
  sum[2] = field[3];
  sum[3] = field[0];
}

// Adds the field of a leaf's locals at the targets to sum[0..3].
INLINE void add_locals_at(const lane* locals, Point sphere, const Targets* targets, lane* sum) {
  lane offset[3];
  separations(targets, sphere, offset);
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) offset[axis] /= sphere.at.w;
  lane field[TERMS];
  move_locals(locals, offset, sphere.at.w, 1, ORDER, field);
#pragma unroll
  for (int k = 0; k < 4; ++k) sum[k] += field[(k + 1) % 4];
}

// Gives each lane its band of the expansions that start there.
INLINE void load_bands(global const float4* expansions, lane* out);

// Sets the locals that a cell starts from, and returns the head of its list. The root's list is itself.
// `number` is that of each lane.
INLINE uint2 inherit(global const Node* nodes, global const float4* moments, global const float4* locals,
                     global const uint2* heads, uint cell, lane number, Sums* sums) {
  const uint above = nodes[cell].cell_above;
  uint2 head = (uint2)(NO_NODE, 0);
  *sums = (Sums){0};
  if (above != NO_NODE) {
    const Point outer = sphere_of(nodes, moments, above);
    const Point own = sphere_of(nodes, moments, cell);
    const float4 scaled = (float4)(separation(own, outer), own.at.w) / outer.at.w;
    const lane offset[3] = {(lane)scaled.x, (lane)scaled.y, (lane)scaled.z};
    lane inherited[4 * QUADS];
    load_expansion(EXPANSION(locals, nodes[above].slot), 1, ORDER, inherited);
    move_locals(inherited, offset, outer.at.w, scaled.w, ORDER, sums->main);
#ifdef MIXED
    load_bands(BAND_EXPANSIONS(locals, nodes[above].slot), inherited);
    move_locals(inherited, offset, outer.at.w, scaled.w, BAND_ORDER, sums->band);
#endif
    head = heads[nodes[above].slot];
  }
#pragma unroll
  for (int n = 0; n < TERMS; ++n) sums->main[n] = number < 1 ? sums->main[n] : (lane)0;
#ifdef MIXED
#pragma unroll
  for (int n = 0; n < BAND_TERMS; ++n) sums->band[n] = number < BANDS ? sums->band[n] : (lane)0;
#endif
  return head;
}
