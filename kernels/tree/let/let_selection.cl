// Which of a worker's nodes the other workers' walks could open. It may name too many, and never too few.
//
// This follows their walks down their zones, for the worker's own nodes alone. A meeting of a zone and a
// source leads to meetings with the source's children, or with the zones below, or to none. They are queued
// from pass to pass.
#include "constants.h"
#include "real.h"

// Each of these depends on those above it.
#include "node.h"
#include "zone.h"

#include "record.h"

#include "acceptance.h"
#include "bands.h"

// Another device may round otherwise, so distances are taken to be this much shorter.
#define SLACK 0.995F

// In a zone's number: it is a cell above the cut, and the rest is its place in the guide.
#define ABOVE_CUT 0x80000000U
// In a source's number: the zone has left it to the cells and leaves below.
#define PASSED_DOWN 0x80000000U

// An item follows up this many meetings itself, and queues the rest.
enum { PATIENCE = 16 };

typedef struct {
  uint worker;
  uint zone;
  uint source;
} Meeting;

// `count` may pass the capacity, and the host then starts again with more.
typedef struct {
  global Meeting* meetings;
  global uint* count;
  uint capacity;
} Queue;

INLINE void put(Queue queue, uint place, uint worker, uint zone, uint source) {
  const Meeting meeting = {worker, zone, source};
  if (place < queue.capacity) queue.meetings[place] = meeting;
}

// A source, with the softenings that its pairs with any target could have.
typedef struct {
  Source source;
  float3 centre;
  float tolerance;
  float2 safe_errors;
} Candidate;

// At most the smooth_square() from the source to any point of a box.
INLINE float square_to(const Candidate* own, float3 low, float3 high) {
  float3 d = fmax(low - own->centre, own->centre - high);
#ifdef EXTENDED
  // Zones have no residues.
  d -= 0x1p-22F * fabs(own->centre);
#endif
  return SLACK * SLACK * smooth_square(fmax(d, (float3)0), own->source.softenings);
}

INLINE bool far_from(const Candidate* own, float radius, float least_acceleration, float squared) {
  return is_far(radius, own->tolerance * least_acceleration, &own->source, squared, own->safe_errors);
}

INLINE bool cells_may_open(const Candidate* own, global const Zone* zone) {
  const float4 low = as_float4(reordered(zone->cells.low));
  const float4 high = as_float4(reordered(zone->cells.high));
  const float largest = own->source.radius / (SLACK * OPENING_RATIO);
  return !is_leaf(own->source.span) && low.w <= largest &&
         !far_from(own, fmin(high.w, largest), zone->least_acceleration, square_to(own, low.xyz, high.xyz));
}

// To open a leaf is to read its particles.
INLINE bool leaves_may_open(const Candidate* own, global const Zone* zone) {
  const float4 high = as_float4(reordered(zone->leaves.high));
  const float squared = square_to(own, as_float4(reordered(zone->leaves.low)).xyz, high.xyz);
  // To any larger leaf the source is a clump.
  const float small = own->source.radius / (SLACK * CLUMP_RATIO);
  const bool clump = high.w > small && own->source.span.y > CLUMP_SIZE &&
                     converges_at_particles(own->tolerance * zone->least_acceleration, &own->source, squared);
  return !far_from(own, clump ? small : high.w, zone->least_acceleration, squared);
}

// Queues a source for each zone directly below. Returns false if there are none.
INLINE bool pass_down(Meeting meeting, uint source, global const uint* guide, global const Zone* zones,
                      Queue queue) {
  if (meeting.zone & ABOVE_CUT) {
    global const uint* entry = guide + (meeting.zone ^ ABOVE_CUT);
    const uint first = atomic_add(queue.count, entry[1]);
    for (uint i = 0; i < entry[1]; ++i) put(queue, first + i, meeting.worker, entry[2 + i], source);
    return true;
  }
  uint count = 0;
  for (uint zone = zones[meeting.zone].first_below; zone != NO_NODE; zone = zones[zone].next) ++count;
  if (count == 0) return false;
  uint place = atomic_add(queue.count, count);
  for (uint zone = zones[meeting.zone].first_below; zone != NO_NODE; zone = zones[zone].next)
    put(queue, place++, meeting.worker, zone, source);
  return true;
}

// With the least acceleration as its allowance, and no residue or softenings.
INLINE Target target_of_zone(uint number, global const uint* guide, global const Zone* zones,
                             global const Node* nodes) {
  if (number & ABOVE_CUT) {
    global const Node* cell = nodes + guide[number ^ ABOVE_CUT];
    return (Target){{cell->sphere}, (float4)0, cell->span.x, cell->span.x + cell->span.y, cell->bulk.z};
  }
  global const Zone* zone = zones + number;
  const uint first = as_uint(zone->leaves.low.w);
  return (Target){{zone->sphere}, (float4)0, first, first + zone->count, zone->least_acceleration};
}

// guide[w] is the quad of the inbox where worker w's zones begin. Each of its cells above the cut has an
// entry later on: its node, how many zones are directly below it, and those. `own` is the first place and the
// count of this worker's particles. `softenings` are the least and the largest of all, squared.
//
// demands[batch][node] has a bit for each of 32 workers: in x if it could open the node, and in y if it could
// do so early. counts[pass] is the number of meetings, and the next entry receives that of the next ones. Any
// number of items share them.
kernel void find_demands(global const Node* restrict nodes, global const float4* restrict moments,
                         uint own_nodes, uint2 own, global const uint* restrict guide,
                         global const float4* restrict inbox, float2 softenings, float tolerance,
                         float2 safe_errors, global const Meeting* restrict meetings,
                         global Meeting* restrict next_meetings, uint capacity, global uint* counts,
                         uint pass, global uint* restrict demands) {
  const Queue queue = {next_meetings, counts + pass + 1, capacity};
  const uint count = min(counts[pass], capacity);
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
    const Meeting meeting = meetings[i];
    global const Zone* zones = (global const Zone*)(inbox + guide[meeting.worker]);
    const Target target = target_of_zone(meeting.zone, guide, zones, nodes);
    const uint tier = tier_of(target.end - target.begin);
    uint pending[2 * PATIENCE + 1];
    uint top = 1;
    pending[0] = meeting.source | (tier == 0 ? PASSED_DOWN : 0);

    for (uint turn = 0; turn < PATIENCE && top > 0; ++turn) {
      const uint passed = pending[--top] & PASSED_DOWN;
      const uint node = pending[top] ^ passed;
      const Source source = source_of(nodes, moments, node, softenings.xyxx);
      const Candidate candidate = {source, nodes[node].sphere.xyz, tolerance, safe_errors};
      if (source.bulk.x == 0 || source.span.x >= own.x + own.y || source.span.x + source.span.y <= own.x)
        continue;

      const bool leaf = is_leaf(source.span);
      bool opens = overlap(&target, source.span);
      if (passed) {
        opens = opens || cells_may_open(&candidate, zones + meeting.zone) ||
                leaves_may_open(&candidate, zones + meeting.zone);
      } else if (opens || !far_from(&candidate, target.sphere.at.w, target.allowance,
                                    square_to(&candidate, target.sphere.at.xyz, target.sphere.at.xyz))) {
        const float least = OPENING_RATIO * target.sphere.at.w;
        opens = !leaf && source.radius >= SLACK * least;
        if ((leaf || SLACK * source.radius < least) && !pass_down(meeting, node, guide, zones, queue))
          pending[top++] = node | PASSED_DOWN;
      }
      if (!opens) continue;

      if (node < own_nodes) {
        global uint* demand = demands + 2 * ((size_t)(meeting.worker / 32) * own_nodes + node);
        atomic_or(demand, 1U << meeting.worker % 32);
        if (!passed && tier >= EARLY_TIER) atomic_or(demand + 1, 1U << meeting.worker % 32);
      }
      if (leaf) continue;
      pending[top++] = source.span.z | passed;
      pending[top++] = source.span.w | passed;
    }
    const uint first = top > 0 ? atomic_add(queue.count, top) : 0;
    for (uint k = 0; k < top; ++k) put(queue, first + k, meeting.worker, meeting.zone, pending[k]);
  }
}
