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

  /// Returns the file's size if it can be entered midway, which it cannot if it is gzipped or UTF-16. The two
  /// functions below are only for such a file.
  [[nodiscard]] std::optional<std::size_t> seekable_size() const {
    return encoding_.empty() ? file_.plain_size() : std::nullopt;
  }
  /// Goes to the first line that starts at or after a byte, which must not be the file's first. That line
  /// gets the number `lines_before` + 1.
  void seek(std::size_t offset, std::size_t lines_before);
  /// Returns the byte at which the next line starts. The last line is then no longer valid.
  std::size_t position();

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
