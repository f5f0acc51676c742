#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <functional>
#include <glm/vec3.hpp>
#include <span>
#include <string>
#include <vector>

namespace polyglow {

/// Readers take this many particles at a time, so that they need little memory beyond the result.
inline constexpr std::size_t batch_rows = 4096;

/// Returns whether numbers in that byte order must be reversed on this machine.
constexpr bool needs_byte_swap(bool big_endian) {
  return big_endian != (std::endian::native == std::endian::big);
}

template <typename Value>
Value decode(const char* bytes, bool swapped) {
  std::array<char, sizeof(Value)> copy{};
  std::copy_n(bytes, copy.size(), copy.begin());
  if (swapped) std::reverse(copy.begin(), copy.end());
  return std::bit_cast<Value>(copy);
}

/// How a file stores its reals.
struct RealFormat {
  std::size_t width = 4;
  bool swapped = false;

  [[nodiscard]] double at(const char* bytes) const {
    return width == 8 ? decode<double>(bytes, swapped) : decode<float>(bytes, swapped);
  }
  [[nodiscard]] glm::dvec3 vector(const char* bytes) const {
    return {at(bytes), at(bytes + width), at(bytes + 2 * width)};
  }
};

/// Reads any part of a plain file that is not empty, or of a member of an archive. Failures are InputErrors,
/// without the file's name.
class InputFile {
 public:
  /// `on_progress` is called with the fraction of the file that has been read.
  explicit InputFile(const std::filesystem::path& path, std::function<void(double)> on_progress = {});
  /// A source fills `bytes` with those at `offset`, and returns whether it could.
  using Source = std::function<bool(std::size_t offset, std::span<char> bytes)>;
  InputFile(std::size_t size, Source source, std::function<void(double)> on_progress)
      : source_(std::move(source)), size_(size), on_progress_(std::move(on_progress)) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Throws if the file ends before these bytes do. `what` names them in the message.
  void require(std::size_t offset, std::size_t bytes, std::string_view what) const;
  /// Returns these bytes, which stay valid until the next read.
  std::string_view read(std::size_t offset, std::size_t bytes, std::string_view what);
  std::string_view start(std::size_t most) { return read(0, std::min(most, size_), "start"); }

  template <typename Value>
  Value number(std::size_t offset, bool swapped, std::string_view what) {
    return decode<Value>(read(offset, sizeof(Value), what).data(), swapped);
  }

 private:
  Source source_;
  std::size_t size_ = 0;
  std::string buffer_;
  std::function<void(double)> on_progress_;
  std::size_t bytes_read_ = 0;
};

/// Returns the plain files in the folder of `path`, that one included, sorted by name.
std::vector<std::filesystem::path> files_beside(const std::filesystem::path& path);

}  // namespace polyglow
