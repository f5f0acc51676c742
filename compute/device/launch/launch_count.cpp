#include "compute/device/launch/launch_count.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace polyglow {

std::string with_launch_counts(std::string source) {
  // A kernel's definition starts a line, and its parameters hold no brace.
  constexpr std::string_view start = "\nkernel ";
  for (std::size_t at = source.find(start); at != std::string::npos; at = source.find(start, at + 1)) {
    const std::size_t body = source.find('{', at);
    source.insert(body + 1, " COUNT_LAUNCH_IF(get_global_id(0) == 0 && get_global_id(1) == 0);");
    source.insert(source.rfind(')', body), ", global uint* restrict launch_counts, uint launch_slot");
  }
  return "#define COUNT_LAUNCH_IF(condition) if (condition) ++launch_counts[launch_slot]\n" + source;
}

std::uint32_t LaunchCounts::expect(const std::string& kernel, std::uint32_t counts) {
  const auto slot = static_cast<std::uint32_t>(std::ranges::find(kernels_, kernel) - kernels_.begin());
  if (slot == kernels_.size()) kernels_.push_back(kernel);
  expected_.at(slot) += counts;
  pending_ = true;
  return slot;
}

void LaunchCounts::compare(const Counts& seen) {
  pending_ = false;
  const auto slot = static_cast<std::size_t>(std::ranges::mismatch(seen, expected_).in1 - seen.begin());
  if (slot < kernels_.size()) throw_not_run(kernels_[slot]);
}

void throw_not_run(const std::string& kernel) {
  throw std::runtime_error(
      fmt::format("the driver reported no error, but its kernel '{}' did not run; update the driver or "
                  "choose another device, and check any force of your own for undefined behaviour",
                  kernel));
}

}  // namespace polyglow
