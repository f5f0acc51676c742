#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace polyglow {

/// The bytes of a file from its start to its end, unpacked if it is gzipped. Faults are InputErrors, without
/// the file's name.
class GzipFile {
 public:
  /// `on_progress` hears what part of it has been read.
  explicit GzipFile(const std::filesystem::path& path, std::function<void(double)> on_progress = {});

  /// Adds that many of the next bytes, or all that are left.
  void append_to(std::string& bytes, std::size_t most);

 private:
  std::size_t size_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::function<void(double)> on_progress_;
};

}  // namespace polyglow
