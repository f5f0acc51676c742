// Selects the nodes of this worker that belong to each other worker's locally essential tree: those that its
// walk could open. The selection may hold too many nodes, but never too few.
//
// The sender selects, as in Warren & Salmon (1992, Supercomputing '92, 570). It repeats each other worker's
// walk, with that worker's cell summaries as the targets and only its own nodes as sources, and applies the
// MAC of acceptance.h to the worst case within each summary's bounds. A task is a pair of a summary and a
// source. It leads to tasks for the source's children, or for the summaries below, or to none. Tasks are
// queued from one launch to the next.
#include "constants.h"
#include "real.h"

// Each of these headers needs those above it.
#include "cell_summary.h"
#include "node.h"

#include "record.h"

#include "bands.h"

#include "acceptance.h"

// Another device may round differently, so distances and radii get a margin of this factor.
#define ROUNDING_MARGIN 0.995F

// This flag in a summary's number marks a cell of the top tree. The other bits are its place in the
// directory.
#define IN_TOP_TREE 0x80000000U
// This flag in a source's number says that a lowest summary has deferred it to the cells and leaves below.
#define DEFERRED 0x80000000U

// A work-item tests up to this many sources for one task, and queues the rest. With SKIP_COVERED, it goes on
// for as long as it has room for the three sources that a test may add.
enum { TESTS_PER_TASK = 15, MOST_PENDING = 3 * TESTS_PER_TASK + 1 };

typedef struct {
  uint worker;
  uint summary;
  uint source;
} WalkTask;

// `count` may pass the capacity, and the host then starts again with more.
typedef struct {
  global WalkTask* tasks;
  global uint* count;
  uint capacity;
} Queue;

INLINE void put(Queue queue, uint place, uint worker, uint summary, uint source) {
  const WalkTask task = {worker, summary, source};
  if (place < queue.capacity) queue.tasks[place] = task;
}

// A source, with the softenings that its pairs with any target could have.
typedef struct {
  Source source;
  float3 centre;
  float tolerance;
  float4 error_limits;
} Candidate;

// A lower bound on the smooth_length_squared() from the source to any point of a box.
INLINE float square_to(const Candidate* own, float3 low, float3 high) {
  float3 d = fmax(low - own->centre, own->centre - high);
#ifdef EXTENDED
  // Summaries have no residues, so this allows for the rounding of their coordinates.
  d -= 0x1p-22F * fabs(own->centre);
#endif
  return ROUNDING_MARGIN * ROUNDING_MARGIN *
         smooth_length_squared(fmax(d, (float3)0), own->source.softenings);
}

INLINE bool accepted_by(const Candidate* own, float radius, float least_acceleration, float squared) {
  return accepts_m2l(radius, own->tolerance * least_acceleration, &own->source, squared, own->error_limits);
}

INLINE bool cells_may_open(const Candidate* own, global const CellSummary* summary) {
  const float4 low = as_float4(reordered(summary->cells.low));
  const float4 high = as_float4(reordered(summary->cells.high));
  const float largest = own->source.radius / (ROUNDING_MARGIN * OPENING_RATIO);
  return !is_leaf(own->source.span) && low.w <= largest &&
         !accepted_by(own, fmin(high.w, largest), summary->least_acceleration,
                      square_to(own, low.xyz, high.xyz));
}

// To open a leaf is to read its particles.
INLINE bool leaves_may_open(const Candidate* own, global const CellSummary* summary) {
  const float4 high = as_float4(reordered(summary->leaves.high));
  const float squared = square_to(own, as_float4(reordered(summary->leaves.low)).xyz, high.xyz);
  // A leaf that is larger than this sees the source as a clump, and may use M2P.
  const float small = own->source.radius / (ROUNDING_MARGIN * CLUMP_RATIO);
  const bool clump = high.w > small && own->source.span.y > CLUMP_SIZE &&
                     accepts_m2p(own->tolerance * summary->least_acceleration, &own->source, squared);
  return !accepted_by(own, clump ? small : high.w, summary->least_acceleration, squared);
}

// Queues a task with the source for each summary directly below this task's. Returns false if there are none.
INLINE bool defer(WalkTask task, uint source, global const uint* directory,
                  global const CellSummary* summaries, Queue queue) {
  if (task.summary & IN_TOP_TREE) {
    global const uint* entry = directory + (task.summary ^ IN_TOP_TREE);
    const uint first = atomic_add(queue.count, entry[1]);
    for (uint i = 0; i < entry[1]; ++i) put(queue, first + i, task.worker, entry[2 + i], source);
    return true;
  }
  uint count = 0;
  for (uint summary = summaries[task.summary].first_below; summary != NO_NODE;
       summary = summaries[summary].next)
    ++count;
  if (count == 0) return false;
  uint place = atomic_add(queue.count, count);
  for (uint summary = summaries[task.summary].first_below; summary != NO_NODE;
       summary = summaries[summary].next)
    put(queue, place++, task.worker, summary, source);
  return true;
}

// The cell that a summary stands for. Its `allowed_error` is the least acceleration, not yet times the
// tolerance, and it has no residue or softenings.
INLINE Target target_of_summary(uint number, uint shift, global const uint* directory,
                                global const CellSummary* summaries, global const Node* nodes) {
  if (number & IN_TOP_TREE) {
    global const Node* cell = nodes + directory[number ^ IN_TOP_TREE];
    return (Target){{cell->sphere}, (float4)0, cell->span.x, cell->span.x + cell->span.y, cell->properties.z};
  }
  global const CellSummary* summary = summaries + number;
  const uint first = as_uint(summary->leaves.low.w) + shift;
  return (Target){{summary->sphere}, (float4)0, first, first + summary->count, summary->least_acceleration};
}

// Marks a selected leaf as covered, and so each node above it whose children both are.
INLINE void cover(uint node, global const Node* nodes, uint own_nodes, volatile global uint* covered,
                  uint bit) {
  do {
    atomic_or(covered + node, bit);
    node = nodes[node].parent;
  } while (node < own_nodes && (covered[nodes[node].span.z] & covered[nodes[node].span.w] & bit));
}

// Does one pass over the queued tasks, which any number of work-items share. counts[pass] is the number of
// tasks, and counts[pass + 1] receives the number for the next pass.
//
// directory[2 w] is the quad of the inbox where worker w's summaries begin, and the next word turns its
// numbers of places into this worker's. Further on, the directory has an
// entry for each of that worker's cells in the top tree: its node, how many summaries are directly below it,
// and their numbers. `own` holds the first place and the count of this worker's particles. `softenings` are
// the least and the largest in the system, squared.
//
// selection[batch][node] is two words, with a bit for each of a batch of 32 workers. The bit is set in the
// first word if that worker could open the node, and in the second if a cell of EARLY_LEVEL or above could.
//
// With SKIP_COVERED, covered[batch][node] has such a bit once the node and all below it are selected. Further
// tests of it could add nothing, except for a cell of EARLY_LEVEL or above. A bit that is seen late only
// costs those tests, so the selection is the same in any order.
kernel void select_essential_nodes(global const Node* restrict nodes, global const float4* restrict moments,
                                   uint own_nodes, uint2 own, global const uint* restrict directory,
                                   global const float4* restrict inbox, float2 softenings, float tolerance,
                                   float4 error_limits, global const WalkTask* restrict tasks,
                                   global WalkTask* restrict next_tasks, uint capacity, global uint* counts,
                                   uint pass, global uint* restrict selection,
                                   volatile global uint* covered) {
  const Queue queue = {next_tasks, counts + pass + 1, capacity};
  const uint count = min(counts[pass], capacity);
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
    const WalkTask task = tasks[i];
    global const CellSummary* summaries = (global const CellSummary*)(inbox + directory[2 * task.worker]);
    const Target target =
        target_of_summary(task.summary, directory[2 * task.worker + 1], directory, summaries, nodes);
    const uint level = level_of(target.end - target.begin);
    const size_t batch = (size_t)(task.worker / 32) * own_nodes;
    const uint bit = 1U << task.worker % 32;
    uint pending[MOST_PENDING];
    uint tested = 0;
    uint top = 1;
    pending[0] = task.source | (level == 0 ? DEFERRED : 0);

#ifdef SKIP_COVERED
    // Going depth first covers whole subtrees before the next task comes to them.
    while (top > 0 && top + 2 <= MOST_PENDING) {
      const uint entry = pending[--top];
#else
    // The sources are tested breadth first, so that a pass takes all of them down by several levels.
    for (; tested < min(top, (uint)TESTS_PER_TASK); ++tested) {
      const uint entry = pending[tested];
#endif
      const uint deferred = entry & DEFERRED;
      const uint source_entry = entry ^ deferred;
      const uint node = NODE_OF(source_entry);
      const bool early = !deferred && level >= EARLY_LEVEL;
#ifdef SKIP_COVERED
      if (node < own_nodes && !early && (covered[batch + node] & bit)) continue;
#endif
      const Source source = source_of(nodes, moments, source_entry, softenings.xyxx);
      const Candidate candidate = {source, in_image(nodes[node].sphere, entry).xyz, tolerance, error_limits};
      if (source.properties.x == 0 || source.span.x >= own.x + own.y ||
          source.span.x + source.span.y <= own.x)
        continue;

      const bool leaf = is_leaf(source.span);
      bool opens = overlap(&target, &source);
      if (deferred) {
        opens = opens || cells_may_open(&candidate, summaries + task.summary) ||
                leaves_may_open(&candidate, summaries + task.summary);
      } else if (opens || !accepted_by(&candidate, target.sphere.at.w, target.allowed_error,
                                       square_to(&candidate, target.sphere.at.xyz, target.sphere.at.xyz))) {
        const float least = OPENING_RATIO * target.sphere.at.w;
        opens = !leaf && source.radius >= ROUNDING_MARGIN * least;
        if ((leaf || ROUNDING_MARGIN * source.radius < least) &&
            !defer(task, source_entry, directory, summaries, queue))
          pending[top++] = entry | DEFERRED;
      }
      if (!opens) continue;

      if (node < own_nodes) {
        global uint* selected = selection + 2 * (batch + node);
        atomic_or(selected, bit);
        if (early) atomic_or(selected + 1, bit);
#ifdef SKIP_COVERED
        if (leaf) cover(node, nodes, own_nodes, covered + batch, bit);
#endif
      }
      if (leaf) continue;
      pending[top++] = source.span.z | source.image | deferred;
      pending[top++] = source.span.w | source.image | deferred;
    }
    const uint first = top > tested ? atomic_add(queue.count, top - tested) - tested : 0;
    for (uint k = tested; k < top; ++k) put(queue, first + k, task.worker, task.summary, pending[k]);
  }
}
