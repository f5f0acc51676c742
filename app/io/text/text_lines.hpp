#pragma once

#include <optional>

#include "app/io/files/gzip_file.hpp"

namespace polyglow {

/// Returns whether a file that starts so is UTF-16 with a byte order mark, or has no zero byte there.
bool looks_like_text(std::string_view start);

/// Reads the lines of a text file as UTF-8, without a byte order mark. They may end in LF, CRLF or CR, and
/// the file may be gzipped.
class TextLines {
 public:
  static constexpr std::size_t longest = std::size_t{1} << 20U;

  explicit TextLines(const std::filesystem::path& path, std::function<void(double)> on_progress = {});

  /// Returns the next line, which stays valid until the next call, or nothing at the end.
  std::optional<std::string_view> next();
  /// Returns the number of the line that was read last, counting from 1.
  [[nodiscard]] std::size_t number() const { return number_; }

 private:
  bool refill();

  GzipFile file_;
  std::string bytes_;          ///< These have been read, but not yet converted.
  std::size_t offset_ = 0;     ///< The position of `bytes_` in the file.
  std::string_view encoding_;  ///< It is empty for UTF-8.
  std::string text_;
  std::size_t start_ = 0;
  std::size_t number_ = 0;
  bool after_return_ = false;
};

}  // namespace polyglow
