// What does not depend on the system.
#include "platform/subprocess.hpp"

#include <chrono>

#include "platform/system.hpp"

namespace polyglow {

std::vector<std::string> Subprocess::environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries = environment_entries();
  std::erase_if(entries,
                [&](const std::string& entry) { return added.contains(entry.substr(0, entry.find('='))); });
  for (const auto& [name, value] : added) entries.emplace_back(name).append("=").append(value);
  return entries;
}

void Subprocess::Stream::add(std::string_view bytes) {
  // A driver that prints without end must not fill the memory.
  constexpr std::size_t longest = std::size_t{1} << 22U;
  text += bytes;
  if (text.size() > longest) text.erase(0, longest / 2);
}

std::optional<Subprocess::Ending> Subprocess::wait(double seconds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (!ending_) {
    collect(seconds > 0 ? 5 : 0);
    ending_ = reap();
    if (ending_) {
      while (collect(0)) {
      }
    } else if (std::chrono::steady_clock::now() >= deadline) {
      break;
    }
  }
  return ending_;
}

std::string last_line(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  return std::string(text.substr(text.rfind('\n') + 1));
}

}  // namespace polyglow
