#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "compute/device/device.hpp"
#include "compute/model/file_fields.hpp"
#include "compute/model/view/look.hpp"

namespace polyglow {

/// A set of particles, as one bit for each input index.
struct Tag {
  std::vector<std::uint32_t> bits;
  std::size_t count = 0;

  [[nodiscard]] bool holds(std::size_t index) const { return (bits[index / 32] >> index % 32 & 1U) != 0; }
};

/// What pictures know of the particles by their input indices. None of it is in the shards, so it changes no
/// step, and it stays with the particles wherever they migrate.
struct Marks {
  std::array<std::shared_ptr<const Tag>, most_tags> tags{};  ///< A place that is free is null.
  std::shared_ptr<const FieldValues> field{};

  /// Returns a bit for each tag that is shown.
  [[nodiscard]] std::uint32_t shown(const TagLook& look) const;

  bool operator==(const Marks&) const = default;
};

/// The arguments of kernels/splat/marks.h.
struct MarkArguments {
  cl::Buffer tags{};
  cl::Buffer values{};
  cl_uint4 filter{};
};

/// The marks on one device, which outlives it.
class MarkBuffers {
 public:
  explicit MarkBuffers(const Device& device) : device_(device) {}

  /// Uploads what has changed since the last call. With `by_field`, particles that have no value are left
  /// out.
  MarkArguments arguments(const Marks& marks, const TagLook& look, bool by_field);

 private:
  const Device& device_;
  Marks held_;
  std::size_t words_ = 0;
  cl::Buffer tags_;
  cl::Buffer values_;
};

}  // namespace polyglow
