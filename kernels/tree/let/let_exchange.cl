// Packs and unpacks the parts of the locally essential trees: what one worker sends another for each node
// that let_selection.cl has selected. The early message holds what the receiver's cells of EARLY_LEVEL and
// above could open, and the late message holds the rest. constants.h lists their parts.
//
// For a node that is not a leaf, it sends the pair of its children: a quad that names the node, and for each
// child its sphere and a quad of mass, rms radius, first particle and count. For a leaf, it sends a quad that
// names it, and its particles. Children come with their moments, except for leaves whose particles are in the
// same message: the receiver does P2M for those.
//
// A node's name is its index among the branch nodes, with IS_BRANCH, or else its index among the children
// that this sender sends. The order of pairs and leaves affects no result.
#include "constants.h"
#include "node.h"

#define IS_BRANCH 0x80000000U

// One node that is to be sent to one worker.
typedef struct {
  uint node;
  uint counter;     // This is LET_PARTS times the receiver, plus the part of the message.
  uint place;       // Its index within that part.
  uint first_item;  // The index of its first particle, or moments, within the next part.
} Export;

// Returns 1 for each child whose moments are sent, and 0 for the others.
static inline uint2 with_moments(global const Node* nodes, uint4 span, uint part,
                                 global const uint2* selection, uint bit) {
  if (part == EARLY_PAIRS) return 1;
  return (uint2)(!is_leaf(nodes[span.z].span) || (selection[span.z].x >> bit & 1) == 0,
                 !is_leaf(nodes[span.w].span) || (selection[span.w].x >> bit & 1) == 0);
}

// Lists each node in `exports`, once for each worker that could open it. Dimension 0 runs over the worker's
// own nodes, and dimension 1 over batches of 32 receivers.
//
// counters[LET_PARTS * w + part] counts the entries of each part for worker w. counters[LET_PARTS * workers]
// counts all exports, and may pass the capacity: the host then lists them again with more room.
// listed[batch][node] receives the node's receivers, as bits, and its first export.
kernel void list_exports(global const Node* restrict nodes, uint own_nodes,
                         global const uint2* restrict selection, uint workers, global uint* restrict counters,
                         global uint2* restrict listed, global Export* restrict exports, uint capacity) {
  const uint node = get_global_id(0);
  if (node >= own_nodes) return;
  const size_t batch = get_global_id(1) * own_nodes;
  const uint2 wanted = selection[batch + node];
  if (wanted.x == 0) return;
  uint next = atomic_add(counters + LET_PARTS * workers, popcount(wanted.x));
  listed[batch + node] = (uint2)(wanted.x, next);
  const uint4 span = nodes[node].span;
  for (uint bit = 0; bit < 32; ++bit) {
    if ((wanted.x >> bit & 1) == 0) continue;
    const uint part = is_leaf(span) ? LATE_LEAVES : wanted.y >> bit & 1 ? EARLY_PAIRS : LATE_PAIRS;
    const uint2 items =
        is_leaf(span) ? (uint2)(span.y, 0) : with_moments(nodes, span, part, selection + batch, bit);
    const uint counter = LET_PARTS * (32 * get_global_id(1) + bit) + part;
    const Export entry = {node, counter, atomic_inc(counters + counter),
                          atomic_add(counters + counter + 1, items.x + items.y)};
    if (next < capacity) exports[next] = entry;
    ++next;
  }
}

// The name by which `worker` knows one of this worker's nodes.
static inline uint name_at(uint worker, uint node, global const Node* nodes, uint own_nodes,
                           global const uint* counters, global const uint2* listed,
                           global const Export* exports) {
  const uint parent = nodes[node].parent;
  if (parent >= own_nodes) return IS_BRANCH | as_uint(nodes[node].properties.w);
  const uint2 list = listed[(size_t)(worker / 32) * own_nodes + parent];
  const Export pair = exports[list.y + popcount(list.x & ((1U << worker % 32) - 1))];
  const uint before = pair.counter % LET_PARTS == LATE_PAIRS ? counters[LET_PARTS * worker + EARLY_PAIRS] : 0;
  return 2 * (before + pair.place) + (nodes[parent].span.w == node);
}

// Copies the exports to the outbox. starts[LET_PARTS * w + part] is the quad where that part for worker w
// begins. COPY_LANES work-items share each export.
kernel void pack_exports(global const Node* restrict nodes, uint own_nodes,
                         global const uint4* restrict moments, uint quads,
                         global const uint4* restrict particles, global const uint2* restrict selection,
                         global const uint* restrict counters, global const uint2* restrict listed,
                         global const Export* restrict exports, uint count,
                         global const uint* restrict starts, global uint4* restrict outbox) {
  if (get_global_id(0) / COPY_LANES >= count) return;
  const Export entry = exports[get_global_id(0) / COPY_LANES];
  const uint lane = get_global_id(0) % COPY_LANES;
  const uint4 span = nodes[entry.node].span;
  const uint worker = entry.counter / LET_PARTS;
  global uint4* head = outbox + starts[entry.counter] + entry.place * (is_leaf(span) ? 1 : PAIR_QUADS);
  global uint4* items =
      outbox + starts[entry.counter + 1] + entry.first_item * (is_leaf(span) ? PARTICLE_QUADS : quads);
  const uint2 sent = is_leaf(span) ? (uint2)0
                                   : with_moments(nodes, span, entry.counter % LET_PARTS,
                                                  selection + (size_t)(worker / 32) * own_nodes, worker % 32);
  if (lane == 0)
    *head = (uint4)(name_at(worker, entry.node, nodes, own_nodes, counters, listed, exports),
                    entry.first_item, sent);
  if (is_leaf(span)) {
    for (uint q = lane; q < span.y * PARTICLE_QUADS; q += COPY_LANES)
      items[q] = particles[(size_t)span.z * PARTICLE_QUADS + q];
    return;
  }
  for (uint side = 0; side < 2; ++side) {
    const uint child = side == 0 ? span.z : span.w;
    if (lane == 0) {
      head[1 + 2 * side] = as_uint4(nodes[child].sphere);
      head[2 + 2 * side] = (uint4)(as_uint2(nodes[child].properties.xy), nodes[child].span.xy);
    }
    if ((side == 0 ? sent.x : sent.y) == 0) continue;
    for (uint q = lane; q < quads; q += COPY_LANES)
      items[side * sent.x * quads + q] = moments[(size_t)child * quads + q];
  }
}

// Makes nodes, from `first_node` on, out of the `pairs` that start at quad `first` of the inbox. Those that
// came without moments get level 0, so that leaf_moments sums them. Until link_imports has run, a new node
// leads to the node absent.x, or to the particles from absent.y, which are all NaN. COPY_LANES work-items
// share each new node.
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
    nodes[node].properties = (float4)(as_float2(rest.xy), 0, 0);
    nodes[node].span = (uint4)(rest.zw, rest.w <= LEAF_SIZE ? absent.y : absent.x, absent.x);
    nodes[node].level = sent ? NO_LEVEL : 0;
  }
  global const uint4* items = inbox + first + pairs * PAIR_QUADS + (name.y + side * name.z) * quads;
  for (uint q = lane; q < quads && sent; q += COPY_LANES) moments[(size_t)node * quads + q] = items[q];
}

// Links each node that is named in the inbox to what was received for it: its children, which follow each
// other from node `stored`, or its particles, whose offset from `stored` comes with the name. The `count`
// names start at quad `first`, `stride` apart. `bases` are the first branch node, and the first node from
// this sender. One work-item takes each name.
kernel void link_imports(global const uint4* restrict inbox, uint first, uint stride, uint count, uint2 bases,
                         uint stored, global Node* restrict nodes) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint4 name = inbox[first + i * stride];
  const uint node = name.x & IS_BRANCH ? bases.x + (name.x ^ IS_BRANCH) : bases.y + name.x;
  const uint4 span = nodes[node].span;
  const uint link = stored + (is_leaf(span) ? name.y : 2 * i);
  nodes[node].span = (uint4)(span.xy, link, link + 1);
}
