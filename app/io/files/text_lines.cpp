#include "app/io/files/text_lines.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <utility>

#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

const char* marked_encoding(std::string_view start) {
  if (start.starts_with("\xff\xfe")) return "UTF-16LE";
  return start.starts_with("\xfe\xff") ? "UTF-16BE" : nullptr;
}

/// Converts as much as it can, and returns how many bytes that was.
std::size_t append_as_utf8(std::string bytes, const char* encoding, std::string& text) {
  std::string converted(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = converted.data();
  std::size_t left = bytes.size();
  std::size_t room = converted.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return 0;
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  text.append(converted.data(), to);
  return bytes.size() - left;
}

}  // namespace

bool looks_like_text(std::string_view start) {
  return marked_encoding(start) != nullptr || start.find('\0') == std::string_view::npos;
}

TextLines::TextLines(const std::filesystem::path& path, std::function<void(double)> on_progress)
    : file_(path, std::move(on_progress)) {
  file_.append_to(bytes_, 3);
  encoding_ = marked_encoding(bytes_);
  offset_ = encoding_ != nullptr ? 2 : bytes_ == "\xef\xbb\xbf" ? 3 : 0;
  bytes_.erase(0, offset_);
}

bool TextLines::refill() {
  file_.append_to(bytes_, 65536);
  if (bytes_.empty()) return false;
  text_.erase(0, std::exchange(start_, 0));
  if (text_.size() > longest)
    throw InputError(fmt::format("line {} is longer than {} bytes; give a table with a particle a line",
                                 number_ + 1, longest));
  if (encoding_ == nullptr) text_ += bytes_;
  const std::size_t taken = encoding_ == nullptr ? bytes_.size() : append_as_utf8(bytes_, encoding_, text_);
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

}  // namespace polyglow
