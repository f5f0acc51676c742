#include "compute/domain/migration.hpp"

#include <algorithm>
#include <tuple>

#include "compute/device/launch/launch_pacer.hpp"

namespace polyglow {
namespace {

/// The last leaf may reach one leaf's length beyond the domain, and as many more particles decide where it
/// ends.
constexpr std::size_t margin = 2 * LEAF_SIZE + 8;

/// The packed rows on either side of one member's domain.
struct Margins {
  std::vector<Quad> rows;  ///< Those before the domain, then those after.
  std::size_t before = 0;
};

/// `ends` holds each member's first rows, followed by as many of its last.
Margins margins_of(std::span<const std::span<const Quad>> ends, std::size_t self, std::size_t row_quads) {
  const std::size_t most = margin * row_quads;
  Margins margins;
  for (std::size_t member = self; member-- > 0 && margins.rows.size() < most;) {
    const auto last = ends[member].last(std::min(ends[member].size() / 2, most - margins.rows.size()));
    margins.rows.insert(margins.rows.begin(), last.begin(), last.end());
  }
  margins.before = margins.rows.size() / row_quads;
  const std::size_t end = margins.rows.size() + most;
  for (const std::span<const Quad> both : ends.subspan(self + 1)) {
    const auto first = both.first(std::min(both.size() / 2, end - margins.rows.size()));
    margins.rows.insert(margins.rows.end(), first.begin(), first.end());
  }
  return margins;
}

}  // namespace

Migration::Migration(const Device& device, const RowLayout& layout)
    : device_(device),
      row_quads_(layout.quads()),
      program_(
          device.build("migration.cl", Precision::fp32, extended_define(layout.extended()), layout.macros())),
      pack_leavers_(program_, "pack_leavers"),
      pack_ends_(program_, "pack_ends"),
      unpack_rows_(program_, "unpack_rows"),
      plan_moves_(program_, "plan_moves"),
      move_rows_(program_, "move_rows"),
      counted_(device),
      ends_(device) {}

template <typename... Arguments>
void Migration::launch(cl::Kernel& kernel, std::size_t items, const Shard& state,
                       const Arguments&... arguments) {
  std::apply([&](const auto&... buffers) { device_.launch(kernel, {items}, buffers..., arguments...); },
             RowLayout::buffers_of(state));
}

/// Packs the rows that leave into the outbox, and returns which of its rows are for each member. Each member
/// gets somewhat more room than the last step needed, and if that is too little, they are packed again.
std::vector<Share> Migration::pack_leavers(const Shard& state, std::span<const cl_uint> borders,
                                           DeviceExchange& exchange) {
  border_keys_.write(device_, borders);
  room_.resize(exchange.members());
  std::vector<Share> leavers(room_.size());
  for (bool fitted = false; !fitted;) {
    std::vector<cl_uint2> counters;
    std::size_t end = 0;
    for (std::size_t member = 0; member < room_.size(); ++member) {
      leavers[member].first = std::exchange(end, end + room_[member]);
      counters.push_back({{static_cast<cl_uint>(leavers[member].first), static_cast<cl_uint>(end)}});
    }
    launch(pack_leavers_, state.count(), state, state.count(), border_keys_.get(), exchange.members(),
           exchange.self(), counters_.write(device_, std::span<const cl_uint2>(counters)),
           exchange.outbox(end * row_quads_));
    counted_.start(counters_.get(), counters.size());
    counters = counted_.values();

    fitted = true;
    for (std::size_t member = 0; member < room_.size(); ++member) {
      const std::size_t count = leavers[member].count = counters[member].s[0] - leavers[member].first;
      fitted = fitted && count <= room_[member];
      room_[member] = std::max(count + count / 4 + 64, room_[member] * 3 / 4);
    }
  }
  return leavers;
}

std::optional<Migration::Outcome> Migration::migrate(Shard& state, const Borders& borders, MortonSort& sort,
                                                     bool vote, DeviceExchange& exchange,
                                                     LaunchScheduler& scheduler) {
  std::vector<Share> leavers(exchange.members());
  const bool active =
      launch_whole(scheduler, device_, "migration", 20 * static_cast<double>(state.count()),
                   [&] { leavers = pack_leavers(state, sort.packed(borders.keys()), exchange); });

  // Each member is told how many of this one's rows are now before its domain, and how many are in it.
  std::size_t staying = state.count();
  for (const Share rows : leavers) staying -= rows.count;
  std::vector<Quad> notes(exchange.members());
  std::vector<Message> messages;
  std::size_t before = 0;
  for (std::size_t member = 0; member < exchange.members(); ++member) {
    const std::size_t count = member == exchange.self() ? staying : leavers[member].count;
    notes[member] = {static_cast<cl_uint>(std::exchange(before, before + count)), static_cast<cl_uint>(count),
                     static_cast<cl_uint>(vote)};
    messages.push_back(
        {{&notes[member], 1}, {leavers[member].first * row_quads_, leavers[member].count * row_quads_}});
  }
  exchange.send(active, messages, exchange.outbox(0));
  if (!exchange.await_notes()) return std::nullopt;

  Outcome outcome{.domain = {}, .unanimous = true};
  Share& places = outcome.domain.places;
  for (std::size_t member = 0; member < exchange.members(); ++member) {
    const Quad& note = exchange.note(member).front();
    places = {places.first + note[0], places.count + note[1]};
    outcome.unanimous = outcome.unanimous && note[2] != 0;
  }
  // Rows that left are beyond the borders, so the sort will put them at the ends.
  outcome.domain.keys = {notes[exchange.self()][0], places.count};

  const std::size_t arrivals = places.count - staying;
  const std::size_t first_arrival = state.add_incoming(arrivals);
  // With fewer rows, a second launch would cost more than the transfer that it hides.
  if (state.count() >= 1'000'000 && !scheduler.shares_device()) sort.begin(state);
  launch(unpack_rows_, arrivals, state, exchange.receive(), arrivals, first_arrival);
  return outcome;
}

std::optional<SortedRange> Migration::add_margins(bool active, Shard& state, MortonSort& sort,
                                                  const Domain& domain, Borders& borders,
                                                  DeviceExchange& exchange) {
  std::vector<Quad> note;
  if (active) {
    const std::size_t each = std::min(domain.keys.count, margin);
    const cl::Buffer& outbox = exchange.outbox(2 * each * row_quads_);
    launch(pack_ends_, 2 * each, state, sort.keys(), domain.keys.first, domain.keys.count, each, outbox);
    borders.find(state, sort, domain);
    ends_.start(outbox, 2 * each * row_quads_);
    note = borders.note(ends_.values());
  }
  exchange.send_to_all(active, {note}, {});
  if (!exchange.await_notes()) return std::nullopt;
  const Margins margins = margins_of(borders.adopt(exchange), exchange.self(), row_quads_);
  exchange.receive();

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
  sort.surround(domain.keys, std::span(keys).first(margins.before), std::span(keys).subspan(margins.before));
  return SortedRange{domain.keys.count + incoming,
                     {margins.before, domain.keys.count},
                     domain.places.first - margins.before,
                     borders.whole_count(),
                     false};
}

void Migration::keep_own_rows(Shard& state, const Tree& tree) {
  const Share own = tree.own_particles();
  const std::size_t most = std::min(state.rows() - own.count, own.count);
  const cl::Buffer& moves = moves_.reserve(device_, (most + 1) * sizeof(cl_uint2));
  device_.fill(moves, cl_uint{0}, 0, sizeof(cl_uint2));
  if (most > 0)
    device_.launch(plan_moves_, {.width = state.rows(), .group = 256}, state.rows(), tree.places(), own.first,
                   own.count, moves);
  launch(move_rows_, most, state, moves, tree.places());
  state.keep(own.count);
}

}  // namespace polyglow
