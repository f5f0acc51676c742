#include "compute/gravity/direct/direct_sources.hpp"

namespace polyglow {

DirectSources::DirectSources(const Device& device, const Gravity& gravity, const HostState& state,
                             const Distribution& distribution, std::size_t self, Share own)
    : device_(device),
      gravity_(gravity),
      shares_(!gravity.self_gravity ? Partition(distribution.partition.size())
              : gravity.tracers     ? distribution.massive
                                    : distribution.partition),
      self_(self),
      tracers_(count() < distribution.count()),
      rows_(round_up(count(), SOURCE_TILE) * gravity.images()) {
  if (count() == 0) return;
  std::vector<cl_uint> places;
  std::size_t next_source = shares_[self].first;
  for (std::size_t row = own.first; row < own.end(); ++row)
    places.push_back(static_cast<cl_uint>(!tracers_ || state.mass(row) > 0 ? next_source++ : rows_++));
  places_ = device.upload(places);
}

void DirectSources::place_positions(const Shard& state) {
  if (!in_place()) place(state, state.next_positions(), positions_);
}

void DirectSources::share_positions(const Shard& state, DeviceExchange& exchange) {
  share(state, state.next_positions(), positions_, exchange);
}

DirectSum::Details DirectSources::share_details(const Shard& state, DeviceExchange& exchange) {
  DirectSum::Details details;
  if (gravity_.extended)
    details.position_residues =
        share(state, state.next_position_residues(), details_.position_residues, exchange);
  if (gravity_.jerks) {
    details.motions = share(state, state.next_velocities(), details_.motions, exchange);
    if (gravity_.extended)
      details.velocity_residues =
          share(state, state.next_velocity_residues(), details_.velocity_residues, exchange);
  } else if (gravity_.mixed()) {
    // Softenings are in the velocities' fourth component. They seldom change, so they are kept. A
    // worker that is alone copies them too, since the column has no padding.
    if (details_.motions() == nullptr) {
      place(state, state[Column::velocity], details_.motions);
      send(details_.motions, exchange);
      receive(details_.motions, exchange);
    }
    details.motions = details_.motions;
  }
  return details;
}

std::size_t DirectSources::place_images() {
  if (place_images_() == nullptr)
    place_images_ = {device_.build("direct_rows.cl", gravity_.precision), "place_images"};
  const std::size_t block = round_up(count(), SOURCE_TILE);
  for (const cl::Buffer* column : {&positions_, &details_.motions, &details_.position_residues}) {
    if ((*column)() != nullptr)
      device_.launch(place_images_, {block, BOX_IMAGES - 1}, *column, block,
                     static_cast<cl_uint>(column == &positions_));
  }
  return block * BOX_IMAGES;
}

const cl::Buffer& DirectSources::share_forces(const Shard& state, DeviceExchange& exchange) {
  return share(state, state[Column::force], forces_, exchange);
}

const cl::Buffer& DirectSources::place(const Shard& state, const cl::Buffer& column, cl::Buffer& placed) {
  const std::size_t bytes = row_bytes(Column::position, state.precision());
  if (placed() == nullptr) placed = device_.allocate_zeroed(rows_ * bytes);
  if (tracers_) {
    if (place_rows_() == nullptr)
      place_rows_ = {device_.build("direct_rows.cl", state.precision()), "place_rows"};
    device_.launch(place_rows_, {state.count()}, column, places_, state.count(), placed);
  } else {
    device_.copy(column, placed, state.count() * bytes, 0, shares_[self_].first * bytes);
  }
  return placed;
}

/// Copies a column into the order of the sources, and fills in the other members' rows.
const cl::Buffer& DirectSources::share(const Shard& state, const cl::Buffer& column, cl::Buffer& placed,
                                       DeviceExchange& exchange) {
  if (in_place()) return column;
  send(place(state, column, placed), exchange);
  receive(placed, exchange);
  return placed;
}

void DirectSources::send(const cl::Buffer& placed, DeviceExchange& exchange) const {
  if (exchange.alone()) return;
  const std::size_t quads = row_bytes(Column::position, gravity_.precision) / sizeof(Quad);
  const Share own = shares_[self_];
  exchange.send_to_all(true, {.payload = {own.first * quads, own.count * quads}}, placed);
}

void DirectSources::receive(const cl::Buffer& placed, DeviceExchange& exchange) const {
  if (exchange.alone()) return;
  const std::size_t bytes = row_bytes(Column::position, gravity_.precision);
  const Share own = shares_[self_];
  const cl::Buffer& inbox = exchange.receive();
  device_.copy(inbox, placed, own.first * bytes);
  device_.copy(inbox, placed, (count() - own.end()) * bytes, own.first * bytes, own.end() * bytes);
}

}  // namespace polyglow
