#include "compute/domain/replica.hpp"

namespace polyglow {
namespace {

/// Every member receives every particle, so the host's traffic grows with their number.
constexpr std::size_t most_members = 8;

}  // namespace

Replica::Replica(const Device& device, const TreeFormat& format)
    : device_(device),
      format_(format),
      program_(format.build_for_particles(device, "replica.cl")),
      pack_domain_(program_, "pack_domain"),
      unpack_domain_(program_, "unpack_domain") {}

bool Replica::suits(const DeviceInfo& device, const TreeFormat& format, std::size_t count,
                    std::size_t members) {
  // Each particle is in the inbox and in the tree, and has a key, some words and a ninth of a node.
  const std::size_t quads = 2 * format.particle_quads() + format.key_quads() + 2 + format.record_quads() / 9;
  const std::size_t bytes = count * quads * sizeof(Quad);
  // The budget for memory does not count a replica, so it must be a small part even if all share one device.
  const bool fits = 4 * members * bytes < device.memory_bytes && bytes < device.max_allocation_bytes;
  return fits && members <= most_members && count - count / members < device.replica_limit;
}

bool Replica::gather(bool active, const Shard& state, const MortonSort& sort, const Domain& domain,
                     Borders& borders, Tree& tree, DeviceExchange& exchange) {
  const std::size_t count = active ? domain.places.count : 0;
  const std::size_t quads = count * format_.particle_quads() + divide_up(count, 4);
  const cl::Buffer& outbox = exchange.outbox(quads);
  std::vector<Quad> note;
  if (active) {
    tree.reserve(borders.whole_count(), state.rows());
    keys_.reserve(device_, borders.whole_count() * format_.key_quads() * sizeof(Quad));
    acceleration_sizes_.reserve(device_, borders.whole_count() * sizeof(float));
    borders.find(state, sort, domain);
    device_.launch(pack_domain_, {state.rows()}, sort.keys(), state.rows(), domain.keys.first, count,
                   domain.places.first, state.next_positions(), state.next_position_residues(),
                   state[Column::velocity], state.acceleration_sizes(), outbox, tree.places());
    device_.flush();
    const Quad places{static_cast<cl_uint>(domain.places.first), static_cast<cl_uint>(count)};
    note = borders.note({&places, 1});
  }
  exchange.send_to_all(active, {note, {0, quads}}, outbox);

  const auto unpack = [&](const cl::Buffer& messages, std::size_t first_quad, Share places) {
    device_.launch(unpack_domain_, {places.count}, messages, first_quad, places.count, places.first,
                   tree.particles(), acceleration_sizes(), keys());
  };
  if (active) unpack(outbox, 0, domain.places);
  if (!exchange.await_notes()) return false;

  const std::vector<std::span<const Quad>> places = borders.adopt(exchange);
  const cl::Buffer& inbox = exchange.receive();
  for (std::size_t member = 0; member < places.size(); ++member) {
    if (member != exchange.self())
      unpack(inbox, exchange.inbox_range(member).first, {places[member][0][0], places[member][0][1]});
  }
  return true;
}

}  // namespace polyglow
