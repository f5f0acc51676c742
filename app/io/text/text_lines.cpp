#include "app/io/text/text_lines.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/io/text/unicode.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

constexpr std::string_view utf16_little = "UTF-16LE";
constexpr std::string_view utf16_big = "UTF-16BE";

/// Returns the name of the encoding if the text starts with a byte order mark of UTF-16, and else an empty
/// one.
std::string_view marked_encoding(std::string_view start) {
  if (start.starts_with("\xff\xfe")) return utf16_little;
  return start.starts_with("\xfe\xff") ? utf16_big : "";
}

}  // namespace

bool looks_like_text(std::string_view start) {
  return !marked_encoding(start).empty() || start.find('\0') == std::string_view::npos;
}

TextLines::TextLines(const std::filesystem::path& path, std::function<void(double)> on_progress)
    : file_(path, std::move(on_progress)) {
  file_.append_to(bytes_, 3);
  encoding_ = marked_encoding(bytes_);
  offset_ = !encoding_.empty() ? 2 : bytes_ == "\xef\xbb\xbf" ? 3 : 0;
  bytes_.erase(0, offset_);
}

bool TextLines::refill() {
  file_.append_to(bytes_, 65536);
  if (bytes_.empty()) return false;
  text_.erase(0, std::exchange(start_, 0));
  if (text_.size() > longest)
    throw InputError(fmt::format("line {} is longer than {} bytes; give a table with a particle a line",
                                 number_ + 1, longest));
  if (encoding_.empty()) text_ += bytes_;
  const std::size_t taken =
      encoding_.empty() ? bytes_.size() : append_utf16(bytes_, encoding_ == utf16_big, text_);
  if (taken == 0)
    throw InputError(fmt::format("byte {} is not {}; save it again as UTF-8", offset_, encoding_));
  bytes_.erase(0, taken);
  offset_ += taken;
  return true;
}

std::optional<std::string_view> TextLines::next() {
  if (start_ == text_.size() && !refill()) return std::nullopt;
  if (std::exchange(after_return_, false) && text_[start_] == '\n') {
    ++start_;
    return next();
  }
  std::string_view line;
  do {
    line = std::string_view(text_).substr(start_);
    line = line.substr(0, line.find('\n'));
    line = line.substr(0, line.find('\r'));
  } while (start_ + line.size() == text_.size() && refill());
  start_ += line.size();
  if (start_ < text_.size()) after_return_ = text_[start_++] == '\r';
  ++number_;
  return line;
}

void TextLines::seek(std::size_t offset, std::size_t lines_before) {
  offset_ = offset - 1;
  file_.seek(offset_);
  bytes_.clear();
  start_ = text_.size();
  after_return_ = false;
  next();
  number_ = lines_before;
}

std::size_t TextLines::position() {
  if (start_ == text_.size() && !refill()) return offset_;
  if (std::exchange(after_return_, false) && text_[start_] == '\n') ++start_;
  return offset_ - (text_.size() - start_);
}

}  // namespace polyglow
