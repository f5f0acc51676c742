#include "compute/domain/migration.hpp"

#include <cstring>
#include <numeric>
#include <tuple>

#include "compute/device/launch/launch_pacer.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

/// The last leaf may reach one leaf's length beyond the domain, and as many more particles decide where it
/// ends.
constexpr std::size_t margin = 2 * LEAF_SIZE + 8;
/// The size of the message in which a member tells the others its count and the rows at both ends of its
/// domain.
constexpr std::size_t ends_quads(std::size_t row_quads) {
  return 1 + 2 * margin * row_quads;
}

MortonKey key_of_row(const HostState& state, std::size_t row) {
  return key_of(state.row(Column::position, row), static_cast<std::uint32_t>(state.input_index(row)),
                state.extended() ? state.row(Column::position_residue, row) : nullptr);
}

/// The packed rows on either side of one member's domain.
struct Margins {
  std::vector<Quad> rows;  ///< Those before the domain, then those after.
  std::size_t before = 0;
  std::size_t first_place = 0;  ///< The place of the domain's first particle in the whole sorted system.
};

Margins margins_of(std::span<const Quad> messages, std::size_t self, std::size_t row_quads) {
  Margins margins;
  std::vector<Quad> after;
  for (std::size_t member = 0; member < messages.size() / ends_quads(row_quads); ++member) {
    const auto message = messages.subspan(member * ends_quads(row_quads), ends_quads(row_quads));
    const std::size_t count = message[0][0];
    const std::size_t quads = std::min(count, margin) * row_quads;
    if (member == self) continue;
    const auto end = message.subspan(member < self ? 1 + quads : 1, quads);
    std::vector<Quad>& side = member < self ? margins.rows : after;
    side.insert(side.end(), end.begin(), end.end());
    margins.first_place += member < self ? count : 0;
  }
  margins.before = std::min(margins.rows.size() / row_quads, margin);
  margins.rows.erase(margins.rows.begin(),
                     margins.rows.end() - static_cast<std::ptrdiff_t>(margins.before * row_quads));
  after.resize(std::min(after.size(), margin * row_quads));
  margins.rows.insert(margins.rows.end(), after.begin(), after.end());
  return margins;
}

}  // namespace

Migration::Migration(const Device& device, const RowLayout& layout)
    : device_(device),
      row_quads_(layout.quads()),
      program_(
          device.build("migration.cl", Precision::fp32, extended_define(layout.extended()), layout.macros())),
      find_leavers_(program_, "find_leavers"),
      pack_ends_(program_, "pack_ends"),
      unpack_rows_(program_, "unpack_rows"),
      plan_moves_(program_, "plan_moves"),
      move_rows_(program_, "move_rows") {}

template <typename... Arguments>
void Migration::launch(cl::Kernel& kernel, std::size_t items, const Shard& state,
                       const Arguments&... arguments) {
  std::apply([&](const auto&... buffers) { device_.launch(kernel, {items}, buffers..., arguments...); },
             RowLayout::buffers_of(state));
}

Shard Migration::load(const HostState& state, const Partition& partition, std::size_t self) {
  partition_ = partition;
  std::vector<MortonKey> sample;
  for (const std::size_t row : spread_indices(state.count(), 65536)) sample.push_back(key_of_row(state, row));
  std::sort(sample.begin(), sample.end(), precedes);
  borders_.clear();
  for (const Share share : std::span(partition).subspan(1))
    borders_.push_back(sample[share.first * sample.size() / state.count()]);

  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < state.count(); ++row) {
    const MortonKey key = key_of_row(state, row);
    if ((self == 0 || !precedes(key, borders_[self - 1])) &&
        (self == borders_.size() || precedes(key, borders_[self])))
      rows.push_back(row);
  }
  return {device_, state, rows};
}

bool Migration::shift_borders(const Partition& partition) {
  const auto distance = [](std::size_t a, std::size_t b) { return std::max(a, b) - std::min(a, b); };
  for (std::size_t member = 0; member < partition.size(); ++member) {
    const Share from = partition_[member];
    const Share to = partition[member];
    if (distance(from.first, to.first) + distance(from.end(), to.end()) >
        std::max<std::size_t>(from.count / 12, 1U << 18U))
      return false;
  }
  partition_ = partition;
  return true;
}

void Migration::find_leavers(const Shard& state, DeviceExchange& exchange, std::span<const cl_uint> counters,
                             std::size_t packed) {
  launch(find_leavers_, state.count(), state, state.count(), border_keys_.get(), exchange.members(),
         exchange.self(), counters_.write(device_, counters), packed, exchange.outbox(packed * row_quads_));
}

bool Migration::migrate(Shard& state, const MortonSort& sort, DeviceExchange& exchange,
                        LaunchScheduler& scheduler) {
  const double cost = 20 * static_cast<double>(state.count());
  std::vector<cl_uint> leavers(exchange.members());
  std::vector<cl_uint> firsts(exchange.members());
  const bool active = launch_whole(scheduler, device_, "migration", cost, [&] {
    border_keys_.write(device_, std::span<const cl_uint>(sort.packed(borders_)));
    find_leavers(state, exchange, leavers, 0);
    leavers = device_.read_all<cl_uint>(counters_.get(), leavers.size());
    std::exclusive_scan(leavers.begin(), leavers.end(), firsts.begin(), 0U);
    left_downwards_ = firsts[exchange.self()];
    left_upwards_ = firsts.back() + leavers.back() - left_downwards_;
    if (left_downwards_ + left_upwards_ > 0)
      find_leavers(state, exchange, firsts, left_downwards_ + left_upwards_);
  });

  std::vector<Quad> messages;
  std::vector<Share> outgoing;
  for (std::size_t member = 0; member < exchange.members(); ++member) {
    messages.push_back({leavers[member]});
    outgoing.push_back({std::size_t{firsts[member]} * row_quads_, std::size_t{leavers[member]} * row_quads_});
  }
  const auto counts = exchange.all_to_all(active, messages);
  if (!counts) return false;
  std::vector<std::size_t> incoming;
  for (const Quad& count : *counts) incoming.push_back(std::size_t{count[0]} * row_quads_);
  exchange.send(exchange.outbox(0), outgoing, incoming);
  const std::size_t arrivals = std::accumulate(incoming.begin(), incoming.end(), std::size_t{0}) / row_quads_;
  const std::size_t first_arrival = state.add_incoming(arrivals);
  launch(unpack_rows_, arrivals, state, exchange.receive(), arrivals, first_arrival);
  return true;
}

std::vector<Quad> Migration::pack_ends(const Shard& state, const MortonSort& sort, Share kept,
                                       DeviceExchange& exchange) {
  const std::size_t each = std::min(kept.count, margin);
  const cl::Buffer& outbox = exchange.outbox(ends_quads(row_quads_));
  launch(pack_ends_, 2 * each, state, sort.keys(), kept.first, kept.count, each, outbox);
  std::vector<Quad> message = device_.read_all<Quad>(outbox, 2 * each * row_quads_);
  message.insert(message.begin(), Quad{static_cast<cl_uint>(kept.count)});
  message.resize(ends_quads(row_quads_));
  return message;
}

std::optional<SortedRange> Migration::add_margins(bool active, Shard& state, MortonSort& sort,
                                                  DeviceExchange& exchange) {
  // Rows that left are beyond the borders, so the sort has put them at the ends.
  const Share kept{left_downwards_, state.rows() - left_downwards_ - left_upwards_};
  const auto messages = exchange.all_gather(
      active, active ? pack_ends(state, sort, kept, exchange) : std::vector<Quad>(ends_quads(row_quads_)));
  if (!messages) return std::nullopt;

  const Margins margins = margins_of(*messages, exchange.self(), row_quads_);
  const std::size_t incoming = margins.rows.size() / row_quads_;
  const std::size_t first_arrival = state.add_incoming(incoming);
  launch(unpack_rows_, incoming, state, moves_.write(device_, std::span(margins.rows)), incoming,
         first_arrival);
  std::vector<MortonKey> keys;
  keys.reserve(incoming);
  for (std::size_t i = 0; i < incoming; ++i) {
    const Quad* row = &margins.rows[i * row_quads_];
    keys.push_back(
        key_of(row, static_cast<std::uint32_t>(first_arrival + i), state.extended() ? row + 1 : nullptr));
  }
  sort.surround(kept, std::span(keys).first(margins.before), std::span(keys).subspan(margins.before));

  const SortedRange sorted_range{kept.count + incoming,
                                 {margins.before, kept.count},
                                 margins.first_place - margins.before,
                                 partition_.back().end(),
                                 false};
  move_borders(state, sort, sorted_range, exchange);
  return sorted_range;
}

void Migration::move_borders(const Shard& state, const MortonSort& sort, const SortedRange& sorted_range,
                             DeviceExchange& exchange) {
  // Each border lies in the domain of one member. The others send a key of 0 for it.
  std::vector<MortonKey> own(borders_.size());
  for (std::size_t border = 0; border < own.size(); ++border) {
    const std::size_t place = partition_[border + 1].first - sorted_range.origin;
    if (place < sorted_range.domain.first || place >= sorted_range.domain.end()) continue;
    MortonKey& key = own[border] = sort.key_at(place);
    key[3] = device_.read<cl_uint>(state[Column::label], key[3] * row_bytes(Column::label, Precision::fp32));
  }
  std::vector<Quad> message(2 * own.size());
  std::memcpy(message.data(), own.data(), std::span(own).size_bytes());
  const std::vector<Quad> messages = exchange.all_gather(true, message).value();
  std::vector<MortonKey> all(messages.size() / 2);
  std::memcpy(all.data(), messages.data(), std::span(all).size_bytes());
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i < borders_.size() || all[i] != MortonKey{}) borders_[i % borders_.size()] = all[i];
  }
}

void Migration::keep_own_rows(Shard& state, const Tree& tree) {
  const Share own = tree.own_particles();
  const std::size_t most = std::min(state.rows() - own.count, own.count);
  const cl::Buffer& moves = moves_.reserve(device_, (most + 1) * sizeof(cl_uint2));
  device_.fill(moves, cl_uint{0}, 0, sizeof(cl_uint2));
  if (most > 0)
    device_.launch(plan_moves_, {state.rows()}, state.rows(), tree.places(), own.first, own.count, moves);
  launch(move_rows_, most, state, moves);
  state.keep(own.count);
}

}  // namespace polyglow
