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
      graft_(program_, "graft") {}

std::size_t LocallyEssentialTree::quads(const Tally& tally, std::size_t begin, std::size_t end) const {
  const std::array<std::size_t, PARTS> sizes{
      PAIR_QUADS, format_.record_quads(), PAIR_QUADS, format_.record_quads(), 1, format_.particle_quads()};
  std::size_t total = 0;
  for (std::size_t part = begin; part < end; ++part) total += tally.at(part) * sizes.at(part);
  return total;
}

bool LocallyEssentialTree::begin(Tree& tree, const TopTree& top_tree, const Opening& opening,
                                 DeviceExchange& exchange, LaunchScheduler& scheduler) {
  std::vector<Tally> tallies(exchange.members());
  const double cost = 2000 * static_cast<double>(tree.own_nodes());
  const bool going = launch_whole(scheduler, device_, "demand", cost,
                                  [&] { selection_.find(tree, top_tree, opening, tallies.size()); }) &&
                     launch_whole(scheduler, device_, "export", cost / 4, [&] {
                       tallies = list_exports(tree, tallies.size());
                       pack(tree, tallies, exchange);
                     });
  std::vector<Quad> notes(tallies.size() * sizeof(Tally) / sizeof(Quad));
  std::memcpy(notes.data(), tallies.data(), std::span(tallies).size_bytes());
  const auto answers = exchange.all_to_all(going, notes);
  if (!answers) return false;
  imports_.resize(tallies.size());
  std::memcpy(imports_.data(), answers->data(), std::span(imports_).size_bytes());

  std::vector<std::size_t> early;
  std::vector<std::size_t> late;
  std::size_t pair_count = 0;
  std::size_t particle_count = 0;
  for (const Tally& tally : imports_) {
    early.push_back(quads(tally, EARLY_PAIRS, LATE_PAIRS));
    late.push_back(quads(tally, LATE_PAIRS, PARTS));
    pair_count += tally[EARLY_PAIRS] + tally[LATE_PAIRS];
    particle_count += tally[LEAF_PARTICLES];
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

std::vector<LocallyEssentialTree::Tally> LocallyEssentialTree::list_exports(const Tree& tree,
                                                                            std::size_t members) {
  const std::size_t own = tree.own_nodes();
  const cl::Buffer& listed =
      listed_.reserve(device_, LetSelection::batches(members) * own * sizeof(cl_uint2));
  const cl::Buffer& counters = tallies_.reserve(device_, (members + 1) * sizeof(Tally));
  while (true) {
    device_.fill(counters, cl_uint{0}, 0, (members + 1) * sizeof(Tally));
    device_.launch(list_exports_, {own, LetSelection::batches(members)}, tree.nodes(), own, selection_.bits(),
                   members, counters, listed, exports_.reserve(device_, export_capacity_ * sizeof(Quad)),
                   export_capacity_);
    std::vector<Tally> tallies = device_.read_all<Tally>(counters, members + 1);
    export_count_ = tallies.back()[0];
    tallies.pop_back();
    if (export_count_ <= export_capacity_) return tallies;
    export_capacity_ = export_count_ * 5 / 4;
  }
}

void LocallyEssentialTree::pack(const Tree& tree, std::span<const Tally> tallies, DeviceExchange& exchange) {
  early_.clear();
  late_.clear();
  std::size_t end = 0;
  for (const Tally& tally : tallies)
    end = early_.emplace_back(Share{end, quads(tally, EARLY_PAIRS, LATE_PAIRS)}).end();
  for (const Tally& tally : tallies)
    end = late_.emplace_back(Share{end, quads(tally, LATE_PAIRS, PARTS)}).end();
  std::vector<cl_uint> starts;
  for (std::size_t member = 0; member < tallies.size(); ++member) {
    for (std::size_t part = 0; part < PARTS; ++part) {
      const bool late = part >= LATE_PAIRS;
      starts.push_back(static_cast<cl_uint>((late ? late_ : early_)[member].first +
                                            quads(tallies[member], late ? LATE_PAIRS : EARLY_PAIRS, part)));
    }
  }
  device_.launch(pack_exports_, {export_count_ * COPY_LANES}, tree.nodes(), tree.own_nodes(), tree.moments(),
                 tree.moment_quads(), tree.particles(), selection_.bits(), tallies_.get(), listed_.get(),
                 exports_.get(), export_count_, starts_.write(device_, std::span<const cl_uint>(starts)),
                 exchange.outbox(end));
}

void LocallyEssentialTree::unpack(Tree& tree, DeviceExchange& exchange, bool late) {
  const cl::Buffer& inbox = exchange.receive();
  std::size_t node = tree.first_import().s[0];
  std::size_t particle = tree.first_import().s[1];
  for (std::size_t member = 0; member < imports_.size(); ++member) {
    const Tally& tally = imports_[member];
    const cl_uint2 bases{{static_cast<cl_uint>(tree.first_of_cut()), static_cast<cl_uint>(node)}};
    const std::size_t first = exchange.parcel(member).first;
    const std::size_t pairs = tally[late ? LATE_PAIRS : EARLY_PAIRS];
    const std::size_t stored = node + (late ? 2 * tally[EARLY_PAIRS] : 0);
    device_.launch(unpack_pairs_, {2 * pairs * COPY_LANES}, inbox, first, pairs, tree.moment_quads(), stored,
                   tree.absent(), tree.nodes(), tree.moments());
    device_.launch(graft_, {pairs}, inbox, first, cl_uint{PAIR_QUADS}, pairs, bases, stored, tree.nodes());
    if (late && tally[LEAVES] > 0) {
      const std::size_t first_leaf = first + quads(tally, LATE_PAIRS, LEAVES);
      device_.launch(graft_, {tally[LEAVES]}, inbox, first_leaf, cl_uint{1}, tally[LEAVES], bases, particle,
                     tree.nodes());
      const std::size_t bytes = format_.particle_quads() * sizeof(Quad);
      device_.copy(inbox, tree.particles(), tally[LEAF_PARTICLES] * bytes,
                   (first_leaf + tally[LEAVES]) * sizeof(Quad), particle * bytes);
    }
    node += 2 * (std::size_t{tally[EARLY_PAIRS]} + tally[LATE_PAIRS]);
    particle += tally[LEAF_PARTICLES];
  }
  if (late) tree.sum_imported_leaves({tree.first_import().s[0], node - tree.first_import().s[0]});
}

}  // namespace polyglow
