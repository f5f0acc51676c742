#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace polyglow {

/// Reads a file from start to end, unpacking it if it is gzipped. Failures are InputErrors, without the
/// file's name.
class GzipFile {
 public:
  /// `on_progress` is called with the fraction of the file that has been read.
  explicit GzipFile(const std::filesystem::path& path, std::function<void(double)> on_progress = {});

  /// Appends the next `most` bytes, or all that are left.
  void append_to(std::string& bytes, std::size_t most);

  /// Returns the file's size, or nothing if it is gzipped, or is too large for zlib to seek in.
  [[nodiscard]] std::optional<std::size_t> plain_size() const;
  /// Goes to a byte of a file that is not gzipped.
  void seek(std::size_t offset);

 private:
  std::size_t size_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::function<void(double)> on_progress_;
};

}  // namespace polyglow
