#include "app/ui/widgets/line_breaks.hpp"

#include <algorithm>

namespace polyglow {
namespace {

/// Returns the bytes of the longest start of the text that fits. It has whole letters, and at least one.
std::size_t fitting_bytes(std::string_view content, float width, const TextWidth& width_of) {
  std::size_t fitting = 0;
  for (float used = 0; fitting < content.size();) {
    std::size_t end = fitting + 1;
    while (end < content.size() && (static_cast<unsigned char>(content[end]) & 0xc0U) == 0x80) ++end;
    used += width_of(content.substr(fitting, end - fitting));
    if (used > width && fitting > 0) break;
    fitting = end;
  }
  return fitting;
}

/// Returns where to end a line, of which only `fitting` bytes have room.
std::size_t break_place(std::string_view line, std::size_t fitting) {
  const std::size_t last_space = line.rfind(' ', fitting);
  for (std::size_t space = last_space; space != std::string_view::npos && space > 0;
       space = line.rfind(' ', space - 1)) {
    if (line[space - 1] < '0' || line[space - 1] > '9') return space;
  }
  if (last_space != std::string_view::npos && last_space > 0) return last_space;
  const std::size_t slash = line.find_last_of("/\\", fitting - 1);
  return slash != std::string_view::npos && slash > 0 ? slash + 1 : fitting;
}

}  // namespace

std::string with_line_breaks(std::string_view content, float width, const TextWidth& width_of) {
  std::string lines;
  while (true) {
    const std::string_view line = content.substr(0, content.find('\n'));
    const std::size_t fitting = fitting_bytes(line, width, width_of);
    const std::size_t end = fitting == line.size() ? fitting : break_place(line, fitting);
    lines += line.substr(0, end);
    if (end == content.size()) return lines;
    lines += '\n';
    content.remove_prefix(content[end] == ' ' || content[end] == '\n' ? end + 1 : end);
  }
}

std::string shortened(std::string_view content, float width, const TextWidth& width_of) {
  if (width_of(content) <= width) return std::string(content);
  return std::string(content.substr(0, fitting_bytes(content, width - width_of("…"), width_of))) + "…";
}

}  // namespace polyglow
