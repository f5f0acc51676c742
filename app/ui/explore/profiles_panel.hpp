#pragma once

#include <filesystem>
#include <future>
#include <optional>
#include <utility>

#include "app/ui/files/background_tasks.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The part of the Explore tab that measures the components' radial profiles, plots them and saves them.
class ProfilesPanel {
 public:
  /// Plots go to new files in `folder`. The tasks outlive it.
  ProfilesPanel(std::filesystem::path folder, BackgroundTasks& tasks)
      : folder_(std::move(folder)), tasks_(tasks) {}

  /// Forgets the last input's profiles.
  void begin() {
    measuring_ = {};
    analysis_.reset();
  }
  void draw(const ViewContext& context);

 private:
  void take_result(const ViewContext& context);
  void save(const ViewContext& context) const;

  std::filesystem::path folder_;
  BackgroundTasks& tasks_;
  std::future<Analysis> measuring_;
  std::optional<Analysis> analysis_;
  std::size_t shown_ = 0;  ///< The quantity that is plotted.
};

}  // namespace polyglow
