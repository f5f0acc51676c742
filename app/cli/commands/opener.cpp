#include "app/cli/commands/opener.hpp"

#include "app/cli/results/output_files.hpp"
#include "compute/model/is_ready.hpp"

namespace polyglow {

std::optional<Setup> Opener::poll(const WorkerPlan& plan) {
  if (!opening_.valid()) {
    if (const auto request = viewer_.take_request()) start(*request, plan);
    return std::nullopt;
  }
  if (!is_ready(opening_)) return std::nullopt;
  const bool wanted = viewer_.show_opening_progress(-1);
  viewer_.show_opening({}, {});
  try {
    Setup setup = opening_.get();
    if (!wanted) return std::nullopt;
    if (recent_) viewer_.add_recent(*recent_);
    return setup;
  } catch (const std::exception&) {
    if (wanted) viewer_.show_opening({}, current_failure());
    return std::nullopt;
  }
}

void Opener::start(const OpenRequest& request, const WorkerPlan& plan) {
  const std::vector<std::string>& paths = request.paths;
  viewer_.show_opening(std::filesystem::path(paths.front()).filename().string(), {});
  recent_ = request.scene || paths.size() > 1 ? std::nullopt : std::optional(paths.front());
  // The command line's physics and outputs apply only to the first input. The devices stay the same.
  Options options;
  options.input = paths.front();
  options.more_inputs.assign(paths.begin() + 1, paths.end());
  options.scene = request.scene;
  options.plays = options.is_window = true;
  options.plan = plan;
  if (request.scene) {
    // This is an edited form of the present input, so it is read in the same way.
    options.isolated = command_.isolated;
    options.reading.partial = command_.reading.partial;
  }
  options.unlisted_sharing = command_.unlisted_sharing;
  options.reading.on_progress = [this](double part) {
    // A reader first looks at the header, and the last part of the work is not reading.
    if (!viewer_.show_opening_progress(part > 0.01 && part < 1 ? part : -1))
      throw std::runtime_error("cancelled");
  };
  opening_ = std::async(std::launch::async, [this, options] {
    Setup setup = set_up(options, single_process());
    check_inputs_are_safe(command_, setup.files);
    return setup;
  });
}

}  // namespace polyglow
