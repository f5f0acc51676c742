#pragma once

#include <functional>
#include <glm/vec2.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "compute/model/other_fields.hpp"

namespace polyglow {

/// One number for each particle, in input order, as pictures and tags use a field.
struct FieldValues {
  std::string name;
  std::vector<float> values;  ///< They are in units of `unit`, and are NaN for particles that have none.
  double unit = 1;            ///< It is a power of two, which keeps the values within the range of a float.
  glm::dvec2 extremes{0, 1};
  glm::dvec2 usual{0, 1};  ///< Most of the values are between these two, which differ.
};

/// The other fields of a snapshot's file. They can take more memory than its particles, so they are read only
/// when they are first asked for. Any thread may call it. Its calls throw InputError if the file cannot be
/// read again.
class FileFields {
 public:
  explicit FileFields(std::function<OtherFields()> read) : read_(std::move(read)) {}

  [[nodiscard]] const OtherFields& all() const;
  /// Reads them into a copy that is the caller's alone.
  [[nodiscard]] OtherFields read() const { return read_(); }
  /// Returns the names of those that hold numbers.
  [[nodiscard]] std::vector<std::string> names() const;
  /// A vector gives its length, and any other list its first entry. Throws InputError if there is no such
  /// field.
  [[nodiscard]] std::shared_ptr<const FieldValues> values(const std::string& name) const;

 private:
  std::function<OtherFields()> read_;
  mutable std::mutex mutex_;
  mutable std::optional<OtherFields> fields_;
};

}  // namespace polyglow
