#include "app/engine/frames/marking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <span>
#include <utility>

#include "compute/model/input_error.hpp"
#include "compute/model/parallel.hpp"
#include "compute/model/run/digest.hpp"

namespace polyglow {
namespace {

std::uint64_t digest_of_ids(const Particles& particles) {
  return reduce_rows(particles.size(), std::uint64_t{0}, std::plus(), [&](std::size_t row) {
    return mix_digest(mix_digest(row + 1, 1), std::bit_cast<double>(particles[row].id));
  });
}

Tag tag_of_ids(const Particles& particles, std::span<const std::int64_t> ids) {
  Tag tag{std::vector<std::uint32_t>(divide_up(particles.size(), 32))};
  for_each_index(tag.bits.size(), 1024, [&](std::size_t word) {
    for (std::size_t row = 32 * word; row < std::min(32 * word + 32, particles.size()); ++row)
      tag.bits[word] |= std::ranges::binary_search(ids, particles[row].id) ? 1U << row % 32 : 0;
  });
  for (const std::uint32_t word : tag.bits) tag.count += static_cast<std::size_t>(std::popcount(word));
  return tag;
}

}  // namespace

const FileFields& fields_of(const Snapshot& snapshot) {
  static const FileFields none([] { return OtherFields(); });
  if (snapshot.division)
    throw InputError("the other fields of a file are read by one process alone; run without MPI");
  return snapshot.file_fields ? *snapshot.file_fields : none;
}

std::size_t Marking::add(Tag tag) {
  auto* const free = std::ranges::find(marks_.tags, std::shared_ptr<const Tag>());
  if (free == marks_.tags.end())
    throw InputError(fmt::format("there can be up to {} tags; remove one", most_tags));
  if (tag.count == 0) throw InputError("none of the particles that are shown is in that selection");
  *free = std::make_shared<const Tag>(std::move(tag));
  return static_cast<std::size_t>(free - marks_.tags.begin());
}

void Marking::remove(std::size_t place) {
  marks_.tags.at(place).reset();
  origins_.at(place).reset();
}

bool Marking::show_field(const Snapshot& input, const std::string& name) {
  if (name == field_) return false;
  marks_.field = name.empty() ? nullptr : fields_of(input).values(name);
  field_ = name;
  return true;
}

void Marking::carry_over(const Snapshot& last, const Snapshot& next) {
  if (marks_.tags != Marks().tags) carry_tags(last, next);
  if (field_.empty() || last.file_fields == next.file_fields) return;
  try {
    marks_.field = fields_of(next).values(field_);
  } catch (const InputError&) {
    marks_.field.reset();
  }
}

void Marking::carry_tags(const Snapshot& last, const Snapshot& next) {
  const std::uint64_t before = digest_of_ids(last.particles);
  const std::uint64_t order = digest_of_ids(next.particles);
  if (before == order) return;
  for (std::size_t place = 0; place < most_tags; ++place) {
    std::shared_ptr<const Tag>& tag = marks_.tags.at(place);
    std::optional<Origin>& origin = origins_.at(place);
    if (!tag) continue;
    if (!origin) {
      origin = {tag, before, {}};
      for (std::size_t row = 0; row < last.particles.size(); ++row) {
        if (tag->holds(row)) origin->ids.push_back(last.particles[row].id);
      }
      std::ranges::sort(origin->ids);
    }
    tag = origin->order == order ? origin->tag
                                 : std::make_shared<const Tag>(tag_of_ids(next.particles, origin->ids));
  }
}

}  // namespace polyglow
