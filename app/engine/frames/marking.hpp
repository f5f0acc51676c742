#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compute/model/snapshot.hpp"
#include "compute/splat/marks.hpp"

namespace polyglow {

/// Returns the other fields of a snapshot, which may be none.
const FileFields& fields_of(const Snapshot& snapshot);

/// Holds a system's marks, and keeps them on the same particles from one snapshot of a series to the next.
class Marking {
 public:
  [[nodiscard]] const Marks& marks() const { return marks_; }

  /// Returns the tag's place. Throws InputError if it has no particle, or if no place is free.
  std::size_t add(Tag tag);
  void remove(std::size_t place);
  /// Takes the values of that field, or none for an empty name. Returns whether that is a change.
  bool show_field(const Snapshot& input, const std::string& name);
  /// Call it when the workers get the particles of `next`. If that lacks the field, no particle has a value.
  void carry_over(const Snapshot& last, const Snapshot& next);

 private:
  /// A tag as it was made, which is needed once the particles are in another order.
  struct Origin {
    std::shared_ptr<const Tag> tag;
    std::uint64_t order;            ///< A digest of all the ids there.
    std::vector<std::int64_t> ids;  ///< Those of the tagged particles, sorted.
  };

  void carry_tags(const Snapshot& last, const Snapshot& next);

  Marks marks_;
  std::array<std::optional<Origin>, most_tags> origins_;
  std::string field_;
};

}  // namespace polyglow
