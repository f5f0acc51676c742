// A driver can accept a launch and run nothing, or compile a kernel to nothing. So every kernel counts its
// own launches on the device, and the host compares the counts with its own.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace polyglow {

/// Gives each kernel of the source two last parameters, the counts and its slot among them, and a first
/// statement that counts the launch. No line moves. A kernel may count again with COUNT_LAUNCH_IF(condition),
/// to show that a work-item got to the end of its work.
std::string with_launch_counts(std::string source);

/// The host's side of those counts, for one device.
class LaunchCounts {
 public:
  /// The counts as the device holds them, with one slot for each kernel.
  using Counts = std::array<std::uint32_t, 128>;

  /// Records a launch that will count itself this many times, and returns the kernel's slot.
  std::uint32_t expect(const std::string& kernel, std::uint32_t counts);
  /// Whether there has been a launch since the last comparison.
  [[nodiscard]] bool pending() const { return pending_; }
  /// Throws, with the kernel's name, if a count is not the expected one.
  void compare(const Counts& seen);

 private:
  std::vector<std::string> kernels_;  ///< The name of the kernel in each slot.
  Counts expected_{};
  bool pending_ = false;
};

/// Throws the error for a kernel that did not do its work.
[[noreturn]] void throw_not_run(const std::string& kernel);

}  // namespace polyglow
