#pragma once

#include <optional>

#include "app/io/files/gzip_file.hpp"

namespace polyglow {

/// Whether it is UTF-16 with a byte order mark, or has no zero byte.
bool looks_like_text(std::string_view start);

/// The lines of a text file as UTF-8, without a byte order mark. They may end in LF, CRLF or CR, and
/// the file may be gzipped.
class TextLines {
 public:
  static constexpr std::size_t longest = std::size_t{1} << 20U;

  explicit TextLines(const std::filesystem::path& path, std::function<void(double)> on_progress = {});

  /// The result is valid until the next call.
  std::optional<std::string_view> next();
  /// Of the last line, from 1.
  [[nodiscard]] std::size_t number() const { return number_; }

 private:
  bool refill();

  GzipFile file_;
  std::string bytes_;          ///< Read, and not yet converted.
  std::size_t offset_ = 0;     ///< Of those.
  std::string_view encoding_;  ///< If it is not UTF-8.
  std::string text_;
  std::size_t start_ = 0;
  std::size_t number_ = 0;
  bool after_return_ = false;
};

}  // namespace polyglow
