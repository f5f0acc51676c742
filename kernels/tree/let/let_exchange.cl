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
//
// The host defines ITEM_LANES: COPY_LANES for a GPU, and 1 for a CPU, which copies fastest in a plain loop.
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
  // Places are first counted within the work-group, since few global counters serve all the nodes.
  local uint counts[32 * LET_PARTS + 1];
  local uint* export_count = counts + 32 * LET_PARTS;
  const uint id = get_local_id(0);
  const uint node = get_global_id(0);
  const size_t batch = get_global_id(1) * own_nodes;
  const uint first_counter = 32 * LET_PARTS * get_global_id(1);
  const uint used_counters = min(LET_PARTS * workers - first_counter, 32U * LET_PARTS);
  const uint2 wanted = node < own_nodes ? selection[batch + node] : (uint2)0;
  for (uint k = id; k < used_counters; k += get_local_size(0)) counts[k] = 0;
  if (id == 0) *export_count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint first = wanted.x == 0 ? 0 : atomic_add(export_count, popcount(wanted.x));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id == 0 && *export_count > 0) *export_count = atomic_add(counters + LET_PARTS * workers, *export_count);
  barrier(CLK_LOCAL_MEM_FENCE);

  first += *export_count;
  uint end = first;
  if (wanted.x != 0) {
    listed[batch + node] = (uint2)(wanted.x, first);
    const uint4 span = nodes[node].span;
    for (uint rest = wanted.x; rest != 0; rest &= rest - 1) {
      const uint bit = 31 - clz(rest & -rest);
      const uint part = is_leaf(span) ? LATE_LEAVES : wanted.y >> bit & 1 ? EARLY_PAIRS : LATE_PAIRS;
      const uint2 items =
          is_leaf(span) ? (uint2)(span.y, 0) : with_moments(nodes, span, part, selection + batch, bit);
      const uint k = LET_PARTS * bit + part;
      const Export entry = {node, first_counter + k, atomic_inc(counts + k),
                            atomic_add(counts + k + 1, items.x + items.y)};
      if (end < capacity) exports[end] = entry;
      ++end;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint k = id; k < used_counters; k += get_local_size(0)) {
    if (counts[k] > 0) counts[k] = atomic_add(counters + first_counter + k, counts[k]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = first; i < min(end, capacity); ++i) {
    const uint k = exports[i].counter - first_counter;
    exports[i].place += counts[k];
    exports[i].first_item += counts[k + 1];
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
// begins. ITEM_LANES work-items share each export.
kernel void pack_exports(global const Node* restrict nodes, uint own_nodes,
                         global const uint4* restrict moments, uint quads,
                         global const uint4* restrict particles, global const uint2* restrict selection,
                         global const uint* restrict counters, global const uint2* restrict listed,
                         global const Export* restrict exports, uint count,
                         global const uint* restrict starts, global uint4* restrict outbox) {
  if (get_global_id(0) / ITEM_LANES >= count) return;
  const Export entry = exports[get_global_id(0) / ITEM_LANES];
  const uint lane = get_global_id(0) % ITEM_LANES;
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
    for (uint q = lane; q < span.y * PARTICLE_QUADS; q += ITEM_LANES)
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
    for (uint q = lane; q < quads; q += ITEM_LANES)
      items[side * sent.x * quads + q] = moments[(size_t)child * quads + q];
  }
}

// What has come from one sender in one round. In the kernels that unpack it, dimension 1 runs over the
// senders.
typedef struct {
  uint first_pair;  // The quad of the inbox where its pairs begin. Their moments follow them.
  uint pairs;
  uint first_new_node;  // Their children become the nodes from this one on.
  uint first_node;      // The first of the sender's nodes, from either round.
  uint first_leaf;      // The quad where the names of its leaves begin. Their particles follow them.
  uint leaves;
  uint first_particle;  // Those are stored from this place on.
  uint particles;
  uint shift;  // This turns the sender's numbers of places into the receiver's.
} Import;

// Makes nodes out of the pairs. Those that came without moments get level 0, so that leaf_moments sums them.
// Until link_imports has run, a new node leads to the node absent.x, or to the particles from absent.y, which
// are all NaN. ITEM_LANES work-items share each new node.
kernel void unpack_pairs(global const uint4* restrict inbox, global const Import* restrict imports,
                         uint quads, uint2 absent, global Node* restrict nodes,
                         global uint4* restrict moments) {
  const Import from = imports[get_global_id(1)];
  const uint i = get_global_id(0) / ITEM_LANES;
  if (i >= 2 * from.pairs) return;
  const uint lane = get_global_id(0) % ITEM_LANES;
  const uint side = i % 2;
  global const uint4* head = inbox + from.first_pair + i / 2 * PAIR_QUADS;
  const uint4 name = *head;
  const bool sent = (side == 0 ? name.z : name.w) != 0;
  const uint node = from.first_new_node + i;
  if (lane == 0) {
    const uint4 rest = head[2 + 2 * side];
    nodes[node].sphere = as_float4(head[1 + 2 * side]);
    nodes[node].properties = (float4)(as_float2(rest.xy), 0, 0);
    nodes[node].span =
        (uint4)(rest.z + from.shift, rest.w, rest.w <= LEAF_SIZE ? absent.y : absent.x, absent.x);
    nodes[node].level = sent ? NO_LEVEL : 0;
  }
  global const uint4* items =
      inbox + from.first_pair + from.pairs * PAIR_QUADS + (name.y + side * name.z) * quads;
  for (uint q = lane; q < quads && sent; q += ITEM_LANES) moments[(size_t)node * quads + q] = items[q];
}

// Copies the leaves' particles into the tree. It needs ITEM_LANES work-items for each leaf, which share a
// run of about a leaf's length.
kernel void unpack_particles(global const uint4* restrict inbox, global const Import* restrict imports,
                             global uint4* restrict particles) {
  const Import from = imports[get_global_id(1)];
  const uint lanes = from.leaves * ITEM_LANES;
  if (get_global_id(0) >= lanes) return;
  const uint quads = from.particles * PARTICLE_QUADS;
  const uint each = (quads - 1) / lanes + 1;
  const uint first = get_global_id(0) / ITEM_LANES * ITEM_LANES * each;
  for (uint q = first + get_global_id(0) % ITEM_LANES; q < min(first + ITEM_LANES * each, quads);
       q += ITEM_LANES)
    particles[(size_t)from.first_particle * PARTICLE_QUADS + q] = inbox[from.first_leaf + from.leaves + q];
}

static inline void link_named(uint name, uint link, uint first_branch, uint first_node, global Node* nodes) {
  const uint node = name & IS_BRANCH ? first_branch + (name ^ IS_BRANCH) : first_node + name;
  nodes[node].span = (uint4)(nodes[node].span.xy, link, link + 1);
}

// Links each node that is named in the inbox to what was received for it: its children, or its particles,
// whose offset comes with the name. Work-item i takes pair i and leaf i.
kernel void link_imports(global const uint4* restrict inbox, global const Import* restrict imports,
                         uint first_branch, global Node* restrict nodes) {
  const Import from = imports[get_global_id(1)];
  const uint i = get_global_id(0);
  if (i < from.pairs) {
    const uint name = inbox[from.first_pair + i * PAIR_QUADS].x;
    link_named(name, from.first_new_node + 2 * i, first_branch, from.first_node, nodes);
  }
  if (i < from.leaves) {
    const uint4 leaf = inbox[from.first_leaf + i];
    link_named(leaf.x, from.first_particle + leaf.y, first_branch, from.first_node, nodes);
  }
}
