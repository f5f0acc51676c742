// The nodes and particles that one worker sends another, for each node that the other's walk could open.
//
// For a node that is not a leaf it sends a pair: a quad that names the node, and each child as its sphere and
// a quad of mass, spread, first particle and count. For a leaf it sends a quad that names it, and its
// particles. Children come with their moments, but for leaves whose particles are in the same parcel: the
// receiver sums those.
//
// The receiver knows a node by its place in the cut, or else by its place among the sender's pairs.
// The order of pairs and leaves reaches no result.
#include "constants.h"
#include "node.h"

#define IN_CUT 0x80000000U

typedef struct {
  uint node;
  uint tally;       // PARTS times the worker, plus the part.
  uint place;       // Among that tally.
  uint first_item;  // The place of its particles or moments among theirs.
} Export;

// For each child, 1 if its moments travel.
static inline uint2 with_moments(global const Node* nodes, uint4 span, uint part, global const uint2* demands,
                                 uint bit) {
  if (part == EARLY_PAIRS) return 1;
  return (uint2)(!is_leaf(nodes[span.z].span) || (demands[span.z].x >> bit & 1) == 0,
                 !is_leaf(nodes[span.w].span) || (demands[span.w].x >> bit & 1) == 0);
}

// Lists each node once for each worker that could open it. tallies[PARTS w + part] counts them, and
// tallies[PARTS workers] their total, which may pass the capacity: the host then lists them again.
// listed[batch][node] receives the workers, as bits, and the first export. Dimension 1 runs over batches.
kernel void list_exports(global const Node* restrict nodes, uint own_nodes,
                         global const uint2* restrict demands, uint workers, global uint* restrict tallies,
                         global uint2* restrict listed, global Export* restrict exports, uint capacity) {
  const uint node = get_global_id(0);
  if (node >= own_nodes) return;
  const size_t batch = get_global_id(1) * own_nodes;
  const uint2 wanted = demands[batch + node];
  if (wanted.x == 0) return;
  uint next = atomic_add(tallies + PARTS * workers, popcount(wanted.x));
  listed[batch + node] = (uint2)(wanted.x, next);
  const uint4 span = nodes[node].span;
  for (uint bit = 0; bit < 32; ++bit) {
    if ((wanted.x >> bit & 1) == 0) continue;
    const uint part = is_leaf(span) ? LEAVES : wanted.y >> bit & 1 ? EARLY_PAIRS : LATE_PAIRS;
    const uint2 items =
        is_leaf(span) ? (uint2)(span.y, 0) : with_moments(nodes, span, part, demands + batch, bit);
    const uint tally = PARTS * (32 * get_global_id(1) + bit) + part;
    const Export entry = {node, tally, atomic_inc(tallies + tally),
                          atomic_add(tallies + tally + 1, items.x + items.y)};
    if (next < capacity) exports[next] = entry;
    ++next;
  }
}

static inline uint name_at(uint worker, uint node, global const Node* nodes, uint own_nodes,
                           global const uint* tallies, global const uint2* listed,
                           global const Export* exports) {
  const uint parent = nodes[node].parent;
  if (parent >= own_nodes) return IN_CUT | as_uint(nodes[node].bulk.w);
  const uint2 list = listed[(size_t)(worker / 32) * own_nodes + parent];
  const Export pair = exports[list.y + popcount(list.x & ((1U << worker % 32) - 1))];
  const uint before = pair.tally % PARTS == LATE_PAIRS ? tallies[PARTS * worker + EARLY_PAIRS] : 0;
  return 2 * (before + pair.place) + (nodes[parent].span.w == node);
}

// starts[PARTS w + part] is the quad of the outbox where that part begins. COPY_LANES items an export.
kernel void pack_exports(global const Node* restrict nodes, uint own_nodes,
                         global const uint4* restrict moments, uint quads,
                         global const uint4* restrict particles, global const uint2* restrict demands,
                         global const uint* restrict tallies, global const uint2* restrict listed,
                         global const Export* restrict exports, uint count,
                         global const uint* restrict starts, global uint4* restrict outbox) {
  if (get_global_id(0) / COPY_LANES >= count) return;
  const Export entry = exports[get_global_id(0) / COPY_LANES];
  const uint lane = get_global_id(0) % COPY_LANES;
  const uint4 span = nodes[entry.node].span;
  const uint worker = entry.tally / PARTS;
  global uint4* head = outbox + starts[entry.tally] + entry.place * (is_leaf(span) ? 1 : PAIR_QUADS);
  global uint4* items =
      outbox + starts[entry.tally + 1] + entry.first_item * (is_leaf(span) ? PARTICLE_QUADS : quads);
  const uint2 sent = is_leaf(span) ? (uint2)0
                                   : with_moments(nodes, span, entry.tally % PARTS,
                                                  demands + (size_t)(worker / 32) * own_nodes, worker % 32);
  if (lane == 0)
    *head = (uint4)(name_at(worker, entry.node, nodes, own_nodes, tallies, listed, exports), entry.first_item,
                    sent);
  if (is_leaf(span)) {
    for (uint q = lane; q < span.y * PARTICLE_QUADS; q += COPY_LANES)
      items[q] = particles[(size_t)span.z * PARTICLE_QUADS + q];
    return;
  }
  for (uint side = 0; side < 2; ++side) {
    const uint child = side == 0 ? span.z : span.w;
    if (lane == 0) {
      head[1 + 2 * side] = as_uint4(nodes[child].sphere);
      head[2 + 2 * side] = (uint4)(as_uint2(nodes[child].bulk.xy), nodes[child].span.xy);
    }
    if ((side == 0 ? sent.x : sent.y) == 0) continue;
    for (uint q = lane; q < quads; q += COPY_LANES)
      items[side * sent.x * quads + q] = moments[(size_t)child * quads + q];
  }
}

// Makes the nodes from `first_node` on. Those that lack their moments get tier 0. Until they are grafted they
// lead to the node absent.x, or the particles from absent.y, which are not numbers. COPY_LANES items a node.
kernel void unpack_pairs(global const uint4* restrict inbox, uint first, uint pairs, uint quads,
                         uint first_node, uint2 absent, global Node* restrict nodes,
                         global uint4* restrict moments) {
  const uint i = get_global_id(0) / COPY_LANES;
  if (i >= 2 * pairs) return;
  const uint lane = get_global_id(0) % COPY_LANES;
  const uint side = i % 2;
  global const uint4* head = inbox + first + i / 2 * PAIR_QUADS;
  const uint4 name = *head;
  const bool sent = (side == 0 ? name.z : name.w) != 0;
  const uint node = first_node + i;
  if (lane == 0) {
    const uint4 rest = head[2 + 2 * side];
    nodes[node].sphere = as_float4(head[1 + 2 * side]);
    nodes[node].bulk = (float4)(as_float2(rest.xy), 0, 0);
    nodes[node].span = (uint4)(rest.zw, rest.w <= LEAF_SIZE ? absent.y : absent.x, absent.x);
    nodes[node].tier = sent ? NO_TIER : 0;
  }
  global const uint4* items = inbox + first + pairs * PAIR_QUADS + (name.y + side * name.z) * quads;
  for (uint q = lane; q < quads && sent; q += COPY_LANES) moments[(size_t)node * quads + q] = items[q];
}

// Points each named node to its children, which follow each other from `stored`, or to its particles, which
// are that far beyond it. `bases` are the first node of the cut, and of the sender's pairs. One item a name.
kernel void graft(global const uint4* restrict inbox, uint first, uint stride, uint count, uint2 bases,
                  uint stored, global Node* restrict nodes) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint4 name = inbox[first + i * stride];
  const uint node = name.x & IN_CUT ? bases.x + (name.x ^ IN_CUT) : bases.y + name.x;
  const uint4 span = nodes[node].span;
  const uint link = stored + (is_leaf(span) ? name.y : 2 * i);
  nodes[node].span = (uint4)(span.xy, link, link + 1);
}
