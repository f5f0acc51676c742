// The forces on a few targets, by a walk like that of Barnes & Hut (1986, Nature 324, 446) over the two
// levels of groups of group_record.h. A group acts by its monopole and quadrupole if the estimate of their
// error is a small part of the target's last acceleration, as in Springel (2005, MNRAS 364, 1105). Otherwise
// it is opened.
//
// The lanes take neighbouring sources. On a GPU they are the work-items of a group, which has a few targets,
// and on a CPU they are a vector. What one large group adds to a target is summed in a fixed order, and then
// made an integer. So the total does not depend on how the groups are divided among slices and workers.
#include "constants.h"
#include "real.h"
// Each of these headers needs those above it.
#include "per_lane.h"

#include "ballot.h"
#include "group_record.h"
#include "images.h"
#include "pair.h"

#ifdef VECTORS
enum { WORK_ITEMS = 1, SPAN = LANES, TARGETS = 1 };
typedef ulong16 counter;
#define COUNT(x) as_ulong16(convert_long16(x))
#else
enum { WORK_ITEMS = GROUP_FAN, SPAN = GROUP_FAN, TARGETS = SPARSE_TARGETS_PER_GROUP };
typedef ulong counter;
#define COUNT(x) as_ulong(convert_long(x))
#endif

typedef struct {
  Point point;          // Its squared softening is in residue.w.
  float prepared;       // That softening in the form of pair.h.
  float allowed_error;  // The error that one group may cause in the acceleration, without G.
  float factor;         // See fixed_point_factor().
  lane sum[3];          // From the large group in hand.
  counter total[3];
  uint opened;  // How many groups it has opened.
} Target;

// A particle or a group in each lane, laid out as a Point.
typedef struct {
  lane at[4];
  lane residue[4];
} Sources;

// Gives each lane one of SPAN quads that are `stride` apart.
INLINE void load_quads(global const float4* first, uint stride, lane* out) {
#ifdef VECTORS
#define FOUR(k) \
  (float16)(first[k * stride], first[(k + 1) * stride], first[(k + 2) * stride], first[(k + 3) * stride])
  const float16 a = FOUR(0), b = FOUR(4), c = FOUR(8), d = FOUR(12);
  out[0] = (float16)(a.s048c, b.s048c, c.s048c, d.s048c);
  out[1] = (float16)(a.s159d, b.s159d, c.s159d, d.s159d);
  out[2] = (float16)(a.s26ae, b.s26ae, c.s26ae, d.s26ae);
  out[3] = (float16)(a.s37bf, b.s37bf, c.s37bf, d.s37bf);
#else
  vstore4(first[(uint)get_local_id(0) * stride], 0, out);
#endif
}

INLINE Sources load_sources(global const float4* first, uint stride) {
  Sources sources;
  load_quads(first, stride, sources.at);
  load_quads(first + PARTICLE_QUADS - 1, stride, sources.residue);
  return sources;
}

INLINE void offsets_to(const Sources* sources, const Target* target, lane* d) {
  d[0] = SEPARATION(sources->at[0], sources->residue[0], target->point.at.x, target->point.residue.x);
  d[1] = SEPARATION(sources->at[1], sources->residue[1], target->point.at.y, target->point.residue.y);
  d[2] = SEPARATION(sources->at[2], sources->residue[2], target->point.at.z, target->point.residue.z);
}

typedef struct {
  Sources centre;
  lane squares[4];
  lane products[4];
  lane range[4];
} Groups;

// Adds the groups that the target accepts to its sum, and returns 1 in the other lanes.
INLINE lane add_accepted(const Groups* groups, Target* target) {
  const lane mass = groups->centre.at[3];
  const lane* squares = groups->squares;
  const lane* products = groups->products;
  const lane own = target->point.residue.w;
#ifdef MIXED
  const lane least = groups->range[0];
  const lane most = groups->range[1];
  const lane mean = groups->centre.residue[3];
#else
  const lane most = own;
  const lane mean = own;
#endif
  lane d[3];
  offsets_to(&groups->centre, target, d);
  lane nearest = 1.4F * squares[3];
#ifdef SPLINE
  // The force is Newtonian beyond the spline's reach, and a group that lies partly within it is opened.
  const lane squared = softened_squares(d, (lane)SOFTENING_FLOOR);
  const lane widest = max(own, most);
  nearest = max(nearest, MULADD(widest * LANE_INVERSE_ROOT(widest), (lane)SPLINE_REACH, squares[3]));
#else
  const lane squared = softened_squares(d, max(own, mean));
#endif
  const lane inverse = LANE_INVERSE_ROOT(squared);
  const lane inverse_squared = inverse * inverse;
  lane error = products[3] * inverse;
#if defined(MIXED) && !defined(SPLINE)
  // The mean softening is right to first order, unless the target's own lies within the group's range. These
  // errors have one sign for all groups, so they count several times.
  const lane variance = own < most ? (mean - least) * inverse_squared * (most - mean) : (lane)0;
  error += 16 * mass * (variance + max(min(own - least, most - own), (lane)0));
#endif
  error = error * inverse_squared * inverse_squared;
  const lane opened =
      mass > 0 && !(squared >= nearest * nearest && error <= target->allowed_error) ? (lane)1 : (lane)0;

  const lane unit[3] = {d[0] * inverse, d[1] * inverse, d[2] * inverse};
  const lane along[3] = {MULADD(squares[0], unit[0], MULADD(products[0], unit[1], products[1] * unit[2])),
                         MULADD(products[0], unit[0], MULADD(squares[1], unit[1], products[2] * unit[2])),
                         MULADD(products[1], unit[0], MULADD(products[2], unit[1], squares[2] * unit[2]))};
  const lane projected = MULADD(along[0], unit[0], MULADD(along[1], unit[1], along[2] * unit[2]));
  const lane quadrupole = MULADD(projected, (lane)7.5F, -1.5F * (squares[0] + squares[1] + squares[2]));
  const lane radial = MULADD(quadrupole, inverse_squared, mass);
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const lane term = MULADD(along[axis], -3 * inverse_squared, radial * unit[axis]);
    target->sum[axis] = opened > 0 ? target->sum[axis] : MULADD(term, inverse_squared, target->sum[axis]);
  }
  return opened;
}

INLINE void add_sum_to_total(Target* target) {
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    target->total[axis] += COUNT(clamp(rint(target->sum[axis] * target->factor), -0x1p62F, 0x1p62F));
    target->sum[axis] = 0;
  }
}

// Adds those of SPAN groups that are accepted to the sums of the `wanted` targets, which has a bit for each.
// opened[t] receives a bit for each group that target t opens. Returns the groups that any target opens.
INLINE uint add_groups(local uint* votes, global const float4* first, uint stride, uint wanted,
                       Target* targets, uint* opened) {
  Groups groups;
  groups.centre = load_sources(first, stride);
  load_quads(first + SQUARES_QUAD, stride, groups.squares);
  load_quads(first + PRODUCTS_QUAD, stride, groups.products);
#ifdef MIXED
  load_quads(first + RANGE_QUAD, stride, groups.range);
#endif
  uint flags = 0;
#pragma unroll
  for (int t = 0; t < TARGETS; ++t) {
    if ((wanted >> t & 1) == 0) continue;
#ifdef VECTORS
    const int16 bits = (add_accepted(&groups, targets + t) > 0) &
                       (int16)1 << (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const int4 four = bits.lo.lo | bits.lo.hi | bits.hi.lo | bits.hi.hi;
    opened[t] = four.x | four.y | four.z | four.w;
#else
    flags |= (uint)(add_accepted(&groups, targets + t) > 0) << t;
#endif
  }
#ifndef VECTORS
  ballot(votes, flags, TARGETS, opened);
#endif
  uint all = 0;
#pragma unroll
  for (int t = 0; t < TARGETS; ++t) {
    all |= opened[t];
    targets[t].opened += popcount(opened[t]);
  }
  return all;
}

// Returns a bit for each target that has opened group k.
INLINE uint targets_that_open(const uint* opened, uint k) {
  uint wanted = 0;
#pragma unroll
  for (int t = 0; t < TARGETS; ++t) wanted |= (opened[t] >> k & 1) << t;
  return wanted;
}

INLINE void add_particles(global const float4* members, uint wanted, Target* targets) {
#pragma unroll
  for (uint part = 0; part < GROUP_FAN; part += SPAN) {
    const Sources sources = load_sources(members + part * PARTICLE_QUADS, PARTICLE_QUADS);
#pragma unroll
    for (int t = 0; t < TARGETS; ++t) {
      if ((wanted >> t & 1) == 0) continue;
      lane d[3];
      offsets_to(&sources, targets + t, d);
      lane softening = targets[t].prepared;
#ifdef MIXED
      softening = PREPARED_OF_PAIR(softening, PREPARED(sources.residue[3], LANE_INVERSE_ROOT));
#endif
      p2p(d, sources.at[3], softening, false, SELDOM_WITHIN_REACH, targets[t].sum);
    }
  }
}

INLINE void add_small_groups(local uint* votes, global const float4* particles,
                             global const float4* small_groups, size_t large, uint wanted, Target* targets) {
  for (size_t first = large * GROUP_FAN; first < (large + 1) * GROUP_FAN; first += SPAN) {
    uint opened[TARGETS];
    uint left = add_groups(votes, small_groups + first * GROUP_QUADS, GROUP_QUADS, wanted, targets, opened);
    for (; left != 0; left &= left - 1) {
      const uint k = 31 - clz(left & -left);
      add_particles(particles + (first + k) * (GROUP_FAN * PARTICLE_QUADS), targets_that_open(opened, k),
                    targets);
    }
  }
}

// Writes sums[slice][target], without G, for the targets from `first` of `count`. Dimension 0 has a
// work-group for each TARGETS of them. Dimension 1 runs over slices, which take turns through the large
// groups, so that those near a target are shared out. `large_count` is a multiple of GROUP_FAN slices.
// `openings` is the low and the high word of a count of the groups that targets have opened.
kernel __attribute__((reqd_work_group_size(WORK_ITEMS, 1, 1))) void walk_groups(
    global const float4* restrict particles, global const float4* restrict small_groups,
    global const float4* restrict large_groups, uint large_count, global const float4* restrict listed,
    uint first, uint count, float tolerance, float gravitational_constant, global ulong* restrict sums,
    global uint* restrict openings) {
  local uint votes[TARGETS];
  const uint base = first + (uint)get_group_id(0) * TARGETS;
  const uint slice = get_group_id(1);
  const uint slices = get_num_groups(1);
  Target targets[TARGETS];
#pragma unroll
  for (int t = 0; t < TARGETS; ++t) {
    global const float4* record = listed + TARGET_QUADS * min(base + t, count - 1);
    const Target target = {{record[0], record[1]},
                           prepared_softening(record[1].w),
                           tolerance * record[0].w / gravitational_constant,
                           fixed_point_factor(record[0].w, gravitational_constant)};
    targets[t] = target;
  }

  for (uint image = 0; image < IMAGES; ++image) {
#ifdef PERIODIC
#pragma unroll
    for (int t = 0; t < TARGETS; ++t)
      targets[t].point.at.xyz = listed[TARGET_QUADS * min(base + t, count - 1)].xyz - image_offset(image);
#endif
    for (uint start = slice; start < large_count; start += SPAN * slices) {
      uint opened[TARGETS];
      uint left = add_groups(votes, large_groups + start * GROUP_QUADS, slices * GROUP_QUADS,
                             (1 << TARGETS) - 1, targets, opened);
#pragma unroll
      for (int t = 0; t < TARGETS; ++t) add_sum_to_total(targets + t);
      for (; left != 0; left &= left - 1) {
        const uint k = 31 - clz(left & -left);
        const uint wanted = targets_that_open(opened, k);
        add_small_groups(votes, particles, small_groups, start + k * slices, wanted, targets);
#pragma unroll
        for (int t = 0; t < TARGETS; ++t) {
          if (wanted >> t & 1) add_sum_to_total(targets + t);
        }
      }
    }
  }

  const uint id = get_local_id(0);
  uint opened = 0;
#pragma unroll
  for (int t = 0; t < TARGETS; ++t) opened += base + t < count ? targets[t].opened : 0;
  if (id == 0 && atomic_add(openings, opened) > ~opened) atomic_inc(openings + 1);

  // The rows are padded, to spread them over the banks.
  local ulong table[4 * TARGETS][SPAN + 1];
#pragma unroll
  for (int n = 0; n < 4 * TARGETS; ++n) {
    const counter total = n % 4 < 3 ? targets[n / 4].total[n % 4 % 3] : (counter)0;
    STORE(total, (table[n] + id));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint n = id; n < 4 * TARGETS && base + n / 4 < count; n += WORK_ITEMS) {
    ulong total = 0;
#pragma unroll
    for (int k = 0; k < SPAN; ++k) total += table[n][k];
    sums[4 * (slice * count + base) + n] = total;
  }
}
