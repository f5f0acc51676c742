#pragma once

#include <filesystem>

#include "app/engine/simulation.hpp"
#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

/// Gives a simulation the code of the user's force again whenever its file is saved.
class ForceWatch {
 public:
  /// What the file holds at this time does not count as a new version.
  explicit ForceWatch(const Parameters& parameters);

  /// Collective. Call it between steps. Returns whether the file was saved. The change is made through
  /// `make_change`, if that is given.
  bool poll(Simulation& simulation,
            const std::function<void(const std::function<void()>&)>& make_change = {});

  /// Why the last version is not in use, or empty.
  [[nodiscard]] const std::string& compile_error() const { return compile_error_; }

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;
  [[nodiscard]] std::optional<Stamp> stamp() const;
  std::vector<char> saved_code();

  std::filesystem::path file_;
  std::optional<Stamp> seen_;
  Stopwatch since_look_;
  std::string compile_error_;
};

}  // namespace polyglow
