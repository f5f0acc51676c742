#include "compute/tree/let/locally_essential_tree.hpp"

#include <cstring>

#include "compute/device/launch/launch_pacer.hpp"

namespace polyglow {

LocallyEssentialTree::LocallyEssentialTree(const Device& device, const TreeFormat& format)
    : device_(device),
      format_(format),
      selection_(device, format),
      program_(format.build_for_particles(device, "let_exchange.cl")),
      list_exports_(program_, "list_exports"),
      pack_exports_(program_, "pack_exports"),
      unpack_pairs_(program_, "unpack_pairs"),
      link_imports_(program_, "link_imports") {}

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
  const double cost = 2000 * static_cast<double>(tree.own_nodes());
  const bool going = launch_whole(scheduler, device_, "selection", cost,
                                  [&] { selection_.find(tree, top_tree, opening, part_counts.size()); }) &&
                     launch_whole(scheduler, device_, "export", cost / 4, [&] {
                       part_counts = list_exports(tree, part_counts.size());
                       pack(tree, part_counts, exchange);
                     });
  std::vector<Quad> outgoing(part_counts.size() * sizeof(PartCounts) / sizeof(Quad));
  std::memcpy(outgoing.data(), part_counts.data(), std::span(part_counts).size_bytes());
  const auto incoming = exchange.all_to_all(going, outgoing);
  if (!incoming) return false;
  imports_.resize(part_counts.size());
  std::memcpy(imports_.data(), incoming->data(), std::span(imports_).size_bytes());

  std::vector<std::size_t> early;
  std::vector<std::size_t> late;
  std::size_t pair_count = 0;
  std::size_t particle_count = 0;
  for (const PartCounts& counts : imports_) {
    early.push_back(quads(counts, EARLY_PAIRS, LATE_PAIRS));
    late.push_back(quads(counts, LATE_PAIRS, LET_PARTS));
    pair_count += counts[EARLY_PAIRS] + counts[LATE_PAIRS];
    particle_count += counts[LATE_PARTICLES];
  }
  exchange.send(exchange.outbox(0), early_, early);
  tree.make_room(2 * pair_count, particle_count);
  unpack(tree, exchange, false);
  exchange.send(exchange.outbox(0), late_, late);
  return true;
}

void LocallyEssentialTree::finish(Tree& tree, DeviceExchange& exchange) {
  unpack(tree, exchange, true);
}

std::vector<LocallyEssentialTree::PartCounts> LocallyEssentialTree::list_exports(const Tree& tree,
                                                                                 std::size_t members) {
  const std::size_t own = tree.own_nodes();
  const cl::Buffer& listed =
      listed_.reserve(device_, LetSelection::batches(members) * own * sizeof(cl_uint2));
  const cl::Buffer& counters_buffer = part_counts_.reserve(device_, (members + 1) * sizeof(PartCounts));
  while (true) {
    device_.fill(counters_buffer, cl_uint{0}, 0, (members + 1) * sizeof(PartCounts));
    device_.launch(list_exports_, {own, LetSelection::batches(members)}, tree.nodes(), own, selection_.bits(),
                   members, counters_buffer, listed,
                   exports_.reserve(device_, export_capacity_ * sizeof(Quad)), export_capacity_);
    std::vector<PartCounts> part_counts = device_.read_all<PartCounts>(counters_buffer, members + 1);
    export_count_ = part_counts.back()[0];
    part_counts.pop_back();
    if (export_count_ <= export_capacity_) return part_counts;
    export_capacity_ = export_count_ * 5 / 4;
  }
}

void LocallyEssentialTree::pack(const Tree& tree, std::span<const PartCounts> part_counts,
                                DeviceExchange& exchange) {
  early_.clear();
  late_.clear();
  std::size_t end = 0;
  for (const PartCounts& counts : part_counts)
    end = early_.emplace_back(Share{end, quads(counts, EARLY_PAIRS, LATE_PAIRS)}).end();
  for (const PartCounts& counts : part_counts)
    end = late_.emplace_back(Share{end, quads(counts, LATE_PAIRS, LET_PARTS)}).end();
  std::vector<cl_uint> starts;
  for (std::size_t member = 0; member < part_counts.size(); ++member) {
    for (std::size_t part = 0; part < LET_PARTS; ++part) {
      const bool late = part >= LATE_PAIRS;
      starts.push_back(
          static_cast<cl_uint>((late ? late_ : early_)[member].first +
                               quads(part_counts[member], late ? LATE_PAIRS : EARLY_PAIRS, part)));
    }
  }
  device_.launch(pack_exports_, {export_count_ * COPY_LANES}, tree.nodes(), tree.own_nodes(), tree.moments(),
                 tree.moment_quads(), tree.particles(), selection_.bits(), part_counts_.get(), listed_.get(),
                 exports_.get(), export_count_, starts_.write(device_, std::span<const cl_uint>(starts)),
                 exchange.outbox(end));
}

void LocallyEssentialTree::unpack(Tree& tree, DeviceExchange& exchange, bool late) {
  const cl::Buffer& inbox = exchange.receive();
  std::size_t node = tree.first_import().s[0];
  std::size_t particle = tree.first_import().s[1];
  for (std::size_t member = 0; member < imports_.size(); ++member) {
    const PartCounts& counts = imports_[member];
    const cl_uint2 bases{{static_cast<cl_uint>(tree.first_branch()), static_cast<cl_uint>(node)}};
    const std::size_t first = exchange.inbox_range(member).first;
    const std::size_t pairs = counts[late ? LATE_PAIRS : EARLY_PAIRS];
    const std::size_t stored = node + (late ? 2 * counts[EARLY_PAIRS] : 0);
    device_.launch(unpack_pairs_, {2 * pairs * COPY_LANES}, inbox, first, pairs, tree.moment_quads(), stored,
                   tree.absent(), tree.nodes(), tree.moments());
    device_.launch(link_imports_, {pairs}, inbox, first, cl_uint{PAIR_QUADS}, pairs, bases, stored,
                   tree.nodes());
    if (late && counts[LATE_LEAVES] > 0) {
      const std::size_t first_leaf = first + quads(counts, LATE_PAIRS, LATE_LEAVES);
      device_.launch(link_imports_, {counts[LATE_LEAVES]}, inbox, first_leaf, cl_uint{1}, counts[LATE_LEAVES],
                     bases, particle, tree.nodes());
      const std::size_t bytes = format_.particle_quads() * sizeof(Quad);
      device_.copy(inbox, tree.particles(), counts[LATE_PARTICLES] * bytes,
                   (first_leaf + counts[LATE_LEAVES]) * sizeof(Quad), particle * bytes);
    }
    node += 2 * (std::size_t{counts[EARLY_PAIRS]} + counts[LATE_PAIRS]);
    particle += counts[LATE_PARTICLES];
  }
  if (late) tree.sum_imported_leaves({tree.first_import().s[0], node - tree.first_import().s[0]});
}

}  // namespace polyglow
