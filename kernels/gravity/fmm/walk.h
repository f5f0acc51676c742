// The tree walk and downward pass of the fast multipole method: what its CPU and GPU forms have in common.
// The includer includes real.h, and defines `lane`, LANE_INVERSE_ROOT, and SUMMING_LANES, the number of
// lanes that share a cell.
//
// It is a dual tree walk, like that of Dehnen (2002, J. Comput. Phys. 179, 27), but one-sided, and with one
// launch for each level of targets, from the top down. A cell inherits the local expansion of the cell above
// it by L2L, and also that cell's interaction list. It applies the MAC of acceptance.h to each source, and
// then does M2L, opens the source, or defers it to its own list. A leaf finishes its list with M2L, M2P and
// P2P, and evaluates its local expansion by L2P.
//
// The order of a cell's sums depends only on its list, so the forces do not depend on how the cells are
// divided among launches or workers.
//
// A list is a chain of chunks of LIST_CHUNK entries of record.h in `entries`, of which only the first may be
// short. heads[slot] holds that chunk and its length, and links[chunk] the next chunk. `chunks_used` may pass
// the capacity, and the host then walks again with more room.
//
// A launch takes the cells from cells[first] on. `forces` receives each particle's acceleration and
// potential, in sorted order.

// The walk uses every potential, so P2P can save a multiplication.
#define ALWAYS_WITH_DEPTH
#include "node.h"
#include "pair.h"
// Each of these headers needs those above it.
#include "record.h"

#include "bands.h"

#include "acceptance.h"
#include "expansion.h"
#include "radial.h"

#define WALK_PARAMETERS                                                                              \
  global const Node *restrict nodes, global const float4 *restrict moments, global float4 *locals,   \
      global uint2 *heads, global uint *entries, global uint *links, float softening_squared,        \
      global const float2 *restrict bands, float tolerance, float4 error_limits, float mean_density, \
      uint partial, global const uint *restrict cells, uint first

#define CELL_PARAMETERS global uint *chunks_used, uint chunk_capacity

#define LEAF_PARAMETERS \
  global const float4 *restrict particles, float gravitational_constant, global float4 *restrict forces

// A cell's locals while it is walked. Each lane holds a partial sum, and lane k sums band k % BANDS.
typedef struct {
  lane main[TERMS];
#ifdef BANDED
  lane band[BAND_TERMS];
#endif
} Sums;

// In a `partial` walk, as in a substep, particles that need no force have an infinite acceleration. A cell
// with no others has nothing to do, and nor have the cells below it. A cell whose sphere is not finite would
// accept no source and visit every pair, so it does nothing either, and the host reports it.
INLINE bool is_idle(global const Node* cell, uint partial) {
  const float4 sphere = cell->sphere;
  return (partial && isinf(cell->properties.z)) || !isfinite(sphere.x + sphere.y + sphere.z + sphere.w);
}

// M2L for the main expansion, with the softening that is typical of the two nodes.
INLINE void m2l_main(Moments moments, const Geometry* geometry, lane softening_squared, lane* locals) {
#ifdef HARMONIC
  softening_squared = SOFTENING_FLOOR;
#endif
  const lane squared = softened_squares(geometry->apart, softening_squared);
  const lane inverse = LANE_INVERSE_ROOT(squared);
  lane radials[ORDER + 1];
#if defined(SPLINE) && !defined(HARMONIC)
  spline_radials(softened_squares(geometry->apart, 0), squared, inverse, softening_squared, 0, false, ORDER,
                 radials);
#else
  plummer_radials(1, ORDER, radials);
#endif
  m2l(moments, geometry, inverse, radials, ORDER, locals);
}

// M2L for one band. band[0..1] are its bounds, as in bands.h, and softenings[0..2] are the least, the largest
// and the typical softening of the pairs. A band that lies outside those has no field.
INLINE void m2l_band(Moments moments, const Geometry* geometry, const lane* band, const lane* softenings,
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
  m2l(moments, geometry, inverse, radials, BAND_ORDER, locals);
}

// Reads a particle, and puts its softening in the prepared form of pair.h.
INLINE Point prepared_particle(global const float4* particles, uint index, float softening_squared) {
  Point particle = particle_at(particles, index);
#ifdef MIXED
  softening_squared = particle.residue.w;
#endif
  particle.residue.w = prepared_softening(softening_squared);
  return particle;
}

// Target particles of a leaf, one in each lane.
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

// M2P: adds a node's acceleration at the targets to sum[0..2], and minus its potential to sum[3]. It is an
// M2L to a target of no size.
INLINE void m2p(global const Node* nodes, global const float4* moments, global const float2* bands,
                uint entry, const Source* clump, bool banded, const Targets* targets, lane* sum) {
  const uint node = NODE_OF(entry);
  const SofteningBounds softenings = clump->softenings;
  const Point sphere = sphere_of_entry(nodes, moments, entry);
  Geometry geometry = {.source_radius = (lane)sphere.at.w, .target_radius = (lane)0, .weight = (lane)1};
  separations(targets, sphere, geometry.apart);
  lane source[4 * QUADS];
  lane field[TERMS] = {sum[3], sum[0], sum[1], sum[2]};
  m2l_main(fetch_moments(EXPANSION(moments, node), ORDER, source), &geometry, softenings.typical, field);
#ifdef BANDED
  const lane range[3] = {(lane)softenings.least, (lane)softenings.most, (lane)softenings.typical};
#pragma unroll 1
  for (uint k = 0; k < (banded ? BANDS : 0); ++k) {
    if (k == 0 ? softenings.least == softenings.most
               : bands[k].y <= softenings.least || bands[k].x >= softenings.most)
      continue;
    const lane band[2] = {(lane)bands[k].x, (lane)bands[k].y};
    geometry.weight = weights_in_band(bands[k], targets);
    m2l_band(fetch_moments(BAND_EXPANSIONS(moments, node) + k, BAND_ORDER, source), &geometry, band, range,
             field);
  }
#endif
  sum[0] = field[1];
  sum[1] = field[2];
  sum[2] = field[3];
  sum[3] = field[0];
}

// In a periodic box, the images' pull on a particle is far larger than the net force, and mostly that of a
// uniform cube. So the walk adds a background: the opposite of that field, to second order about the centre
// of the box. Its sums are then small, and their rounding errors too. The far field takes the background away
// again.
//
// The background's part of second order about a cell's centre is not in its locals. This adds that part at an
// offset from the centre, as minus a potential and an acceleration, to field[0..3].
INLINE void add_background(const lane* offset, float mean_density, lane* field) {
#ifdef PERIODIC
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const lane acceleration = offset[axis] * (4 * M_PI_F / 3 * mean_density);
    field[0] += acceleration * offset[axis] / 2;
    field[1 + axis] += acceleration;
  }
#endif
}

// L2P: adds the field of a leaf's locals at the targets to sum[0..3], in the same form.
INLINE void l2p(const lane* locals, Point sphere, float mean_density, const Targets* targets, lane* sum) {
  lane apart[3];
  lane offset[3];
  separations(targets, sphere, apart);
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) offset[axis] = apart[axis] / sphere.at.w;
  lane field[TERMS];
  l2l(locals, offset, sphere.at.w, 1, ORDER, field);
  add_background(apart, mean_density, field);
#pragma unroll
  for (int k = 0; k < 4; ++k) sum[k] += field[(k + 1) % 4];
}

// Loads each lane's own band of the interleaved expansions. Each form of the walk defines it.
INLINE void load_bands(global const float4* expansions, lane* out);

// Returns the term in the lanes whose `number` is below `count`, and 0 in the others. If the term were read
// under that condition, clang would merge the stores that follow, and keep all of the sums in memory.
INLINE lane in_first_lanes(lane term, lane number, float count) {
  return number < count ? term : (lane)0;
}

// Starts a cell's locals by L2L from the cell above, and returns the head of the list that it inherits. The
// root inherits nothing, and its caller starts it with its own images as the sources. `number` is each lane's
// index, so that only one lane keeps each inherited expansion.
INLINE uint2 inherit(global const Node* nodes, global const float4* moments, global const float4* locals,
                     global const uint2* heads, uint cell, float mean_density, lane number, Sums* sums) {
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
    l2l(inherited, offset, outer.at.w, scaled.w, ORDER, sums->main);
#ifdef BANDED
    load_bands(BAND_EXPANSIONS(locals, nodes[above].slot), inherited);
    l2l(inherited, offset, outer.at.w, scaled.w, BAND_ORDER, sums->band);
#endif
    head = heads[nodes[above].slot];
  }
#ifdef PERIODIC
  const float3 apart = nodes[cell].sphere.xyz - (above != NO_NODE ? nodes[above].sphere.xyz : (float3)0);
  const lane moved[3] = {(lane)apart.x, (lane)apart.y, (lane)apart.z};
  add_background(moved, mean_density, sums->main);
  if (above == NO_NODE) sums->main[0] -= IMAGES_DEPTH * mean_density;
#endif
    // In a box, the sources cancel much of what is inherited, and they are spread over all the lanes too.
#pragma unroll
  for (int n = 0; n < TERMS; ++n)
    sums->main[n] =
        IMAGES > 1 ? sums->main[n] * (1.0F / SUMMING_LANES) : in_first_lanes(sums->main[n], number, 1);
#ifdef BANDED
#pragma unroll
  for (int n = 0; n < BAND_TERMS; ++n) sums->band[n] = in_first_lanes(sums->band[n], number, BANDS);
#endif
  return head;
}
