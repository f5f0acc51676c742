#include "compute/domain/borders.hpp"

#include <algorithm>
#include <bit>

namespace polyglow {
namespace {

using KeyQuads = std::array<Quad, 2>;

}  // namespace

Borders::Borders(const Device& device, const Distribution& distribution, bool extended)
    : device_(device),
      read_border_(device.build("borders.cl", Precision::fp32, extended_define(extended)), "read_border"),
      partition_(distribution.partition),
      keys_(distribution.borders),
      found_(device.allocate(partition_.size() * sizeof(MortonKey))),
      readback_(device) {}

bool Borders::shift(const Partition& partition) {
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

void Borders::find(const Shard& state, const MortonSort& sort, const Domain& domain) {
  std::size_t found = 0;
  for (const Share share : std::span(partition_).subspan(1)) {
    if (share.first < domain.places.first || share.first >= domain.places.end()) continue;
    device_.launch(read_border_, {1}, sort.keys(), domain.keys.first + share.first - domain.places.first,
                   state[Column::label], found_, found++);
  }
  readback_.start(found_, found);
}

std::vector<Quad> Borders::note(std::span<const Quad> rest) const {
  const std::vector<MortonKey> found = readback_.values();
  std::vector<Quad> note{{static_cast<cl_uint>(found.size())}};
  for (const MortonKey& key : found)
    std::ranges::copy(std::bit_cast<KeyQuads>(key), std::back_inserter(note));
  note.insert(note.end(), rest.begin(), rest.end());
  return note;
}

std::vector<std::span<const Quad>> Borders::adopt(const DeviceExchange& exchange) {
  keys_.clear();
  std::vector<std::span<const Quad>> rests;
  for (std::size_t member = 0; member < exchange.members(); ++member) {
    const std::span<const Quad> note = exchange.note(member);
    const std::size_t end = 1 + 2 * std::size_t{note[0][0]};
    for (std::size_t quad = 1; quad < end; quad += 2)
      keys_.push_back(std::bit_cast<MortonKey>(KeyQuads{note[quad], note[quad + 1]}));
    rests.push_back(note.subspan(end));
  }
  return rests;
}

}  // namespace polyglow
