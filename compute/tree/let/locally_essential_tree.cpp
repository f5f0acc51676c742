#include "compute/tree/let/locally_essential_tree.hpp"

#include <bit>
#include <cstring>

#include "compute/device/launch/launch_pacer.hpp"

namespace polyglow {
namespace {

/// What has come from one member, as Import in kernels/tree/let/let_exchange.cl describes it.
struct Import {
  cl_uint first_pair;
  cl_uint pairs;
  cl_uint first_new_node;
  cl_uint first_node;
  cl_uint first_leaf;
  cl_uint leaves;
  cl_uint first_particle;
  cl_uint particles;
  cl_uint shift;
};

}  // namespace

LocallyEssentialTree::LocallyEssentialTree(const Device& device, const TreeFormat& format, KernelForm form)
    : device_(device),
      format_(format),
      selection_(device, format, form),
      lanes_(form == KernelForm::cpu ? 1 : COPY_LANES),
      program_(
          format.build_for_particles(device, "let_exchange.cl", " -D ITEM_LANES=" + std::to_string(lanes_))),
      list_exports_(program_, "list_exports"),
      pack_exports_(program_, "pack_exports"),
      unpack_pairs_(program_, "unpack_pairs"),
      unpack_particles_(program_, "unpack_particles"),
      link_imports_(program_, "link_imports"),
      counted_(device) {}

std::size_t LocallyEssentialTree::quads(const PartCounts& counts, std::size_t begin, std::size_t end) const {
  const std::array<std::size_t, LET_PARTS> sizes{
      PAIR_QUADS, format_.record_quads(), PAIR_QUADS, format_.record_quads(), 1, format_.particle_quads()};
  std::size_t total = 0;
  for (std::size_t part = begin; part < end; ++part) total += counts.at(part) * sizes.at(part);
  return total;
}

bool LocallyEssentialTree::begin(Tree& tree, const TopTree& top_tree, const Opening& opening,
                                 DeviceExchange& exchange, LaunchScheduler& scheduler) {
  std::vector<PartCounts> part_counts(exchange.members());
  early_.assign(exchange.members(), {});
  late_.assign(exchange.members(), {});
  const bool going =
      launch_whole(scheduler, device_, "selection", 2500 * static_cast<double>(tree.own_nodes()), [&] {
        selection_.start(tree, top_tree, opening, exchange.members());
        part_counts = list_exports(tree, exchange.members());
        pack(tree, part_counts, exchange);
      });

  // The early message's note has the counts of the late one too.
  using CountQuads = std::array<Quad, sizeof(PartCounts) / sizeof(Quad)>;
  std::vector<CountQuads> notes(exchange.members());
  for (std::size_t member = 0; member < notes.size(); ++member)
    early_[member].note = notes[member] = std::bit_cast<CountQuads>(part_counts[member]);
  exchange.send(going, early_, exchange.outbox(0));
  if (!exchange.await_notes()) return false;

  imports_.resize(exchange.members());
  std::size_t pair_count = 0;
  std::size_t particle_count = 0;
  for (std::size_t member = 0; member < imports_.size(); ++member) {
    PartCounts& counts = imports_[member];
    std::memcpy(counts.data(), exchange.note(member).data(), sizeof counts);
    pair_count += counts[EARLY_PAIRS] + counts[LATE_PAIRS];
    particle_count += counts[LATE_PARTICLES];
  }
  tree.make_room(2 * pair_count, particle_count);
  unpack(tree, top_tree, exchange, false);
  exchange.send(true, late_, exchange.outbox(0));
  return true;
}

void LocallyEssentialTree::finish(Tree& tree, const TopTree& top_tree, DeviceExchange& exchange) {
  unpack(tree, top_tree, exchange, true);
}

/// Lists the selected nodes. That is enqueued before the selection is known to be complete, so that one wait
/// usually serves both.
std::vector<LocallyEssentialTree::PartCounts> LocallyEssentialTree::list_exports(const Tree& tree,
                                                                                 std::size_t members) {
  const std::size_t own = tree.own_nodes();
  const cl::Buffer& listed =
      listed_.reserve(device_, LetSelection::batches(members) * own * sizeof(cl_uint2));
  const cl::Buffer& counters_buffer = part_counts_.reserve(device_, (members + 1) * sizeof(PartCounts));
  while (true) {
    device_.fill(counters_buffer, cl_uint{0}, 0, (members + 1) * sizeof(PartCounts));
    device_.launch(list_exports_, {own, LetSelection::batches(members), 128}, tree.nodes(), own,
                   selection_.bits(), members, counters_buffer, listed,
                   exports_.reserve(device_, export_capacity_ * sizeof(Quad)), export_capacity_);
    counted_.start(counters_buffer, members + 1);
    std::vector<PartCounts> part_counts = counted_.values();
    if (!selection_.complete()) continue;
    export_count_ = part_counts.back()[0];
    part_counts.pop_back();
    if (export_count_ <= export_capacity_) return part_counts;
    export_capacity_ = export_count_ * 5 / 4;
  }
}

void LocallyEssentialTree::pack(const Tree& tree, std::span<const PartCounts> part_counts,
                                DeviceExchange& exchange) {
  // Each worker begins with the member after it, so that all receivers are served at once.
  const std::size_t members = part_counts.size();
  std::size_t end = 0;
  for (const bool late : {false, true}) {
    for (std::size_t turn = 1; turn < members; ++turn) {
      const std::size_t member = (exchange.self() + turn) % members;
      Share& payload = (late ? late_ : early_)[member].payload;
      payload = {end,
                 quads(part_counts[member], late ? LATE_PAIRS : EARLY_PAIRS, late ? LET_PARTS : LATE_PAIRS)};
      end = payload.end();
    }
  }

  std::vector<cl_uint> starts;
  for (std::size_t member = 0; member < part_counts.size(); ++member) {
    for (std::size_t part = 0; part < LET_PARTS; ++part) {
      const bool late = part >= LATE_PAIRS;
      starts.push_back(
          static_cast<cl_uint>((late ? late_ : early_)[member].payload.first +
                               quads(part_counts[member], late ? LATE_PAIRS : EARLY_PAIRS, part)));
    }
  }
  device_.launch(pack_exports_, {export_count_ * lanes_}, tree.nodes(), tree.own_nodes(), tree.moments(),
                 tree.moment_quads(), tree.particles(), selection_.bits(), part_counts_.get(), listed_.get(),
                 exports_.get(), export_count_, starts_.write(device_, std::span<const cl_uint>(starts)),
                 exchange.outbox(end));
}

void LocallyEssentialTree::unpack(Tree& tree, const TopTree& top_tree, DeviceExchange& exchange, bool late) {
  const cl::Buffer& inbox = exchange.receive();
  std::vector<Import> table;
  cl_uint2 next = tree.first_import();
  std::size_t most_pairs = 0;
  std::size_t most_leaves = 0;
  for (std::size_t member = 0; member < imports_.size(); ++member) {
    const PartCounts& counts = imports_[member];
    const std::size_t first = exchange.inbox_range(member).first;
    const Import from{static_cast<cl_uint>(first),
                      counts[late ? LATE_PAIRS : EARLY_PAIRS],
                      next.s[0] + (late ? 2 * counts[EARLY_PAIRS] : 0),
                      next.s[0],
                      static_cast<cl_uint>(first + quads(counts, LATE_PAIRS, LATE_LEAVES)),
                      late ? counts[LATE_LEAVES] : 0,
                      next.s[1],
                      late ? counts[LATE_PARTICLES] : 0,
                      top_tree.shift_of(member)};
    if (from.pairs + from.leaves > 0) table.push_back(from);
    most_pairs = std::max<std::size_t>(most_pairs, from.pairs);
    most_leaves = std::max<std::size_t>(most_leaves, from.leaves);
    next.s[0] += 2 * (counts[EARLY_PAIRS] + counts[LATE_PAIRS]);
    next.s[1] += counts[LATE_PARTICLES];
  }

  const cl::Buffer& senders = imports_table_.write(device_, std::span<const Import>(table));
  device_.launch(unpack_pairs_, {2 * most_pairs * lanes_, table.size()}, inbox, senders, tree.moment_quads(),
                 tree.absent(), tree.nodes(), tree.moments());
  device_.launch(link_imports_, {std::max(most_pairs, most_leaves), table.size()}, inbox, senders,
                 tree.first_branch(), tree.nodes());
  if (!late) return;
  device_.launch(unpack_particles_, {most_leaves * lanes_, table.size()}, inbox, senders, tree.particles());
  tree.sum_imported_leaves({tree.first_import().s[0], next.s[0] - tree.first_import().s[0]});
}

}  // namespace polyglow
