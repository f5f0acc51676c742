#include "app/ui/bench/benchmark_screen.hpp"

#include <fmt/ranges.h>

#include "app/io/files/output_file.hpp"

namespace polyglow {

bool BenchmarkScreen::may_start(const ViewContext& context) {
  return !context.status.deploying && !context.frame_capture.busy() && context.opening.name().empty();
}

void BenchmarkScreen::pause(const ViewContext& context) {
  if (!shown()) resumes_ = !context.status.paused;
  context.run.set_paused(true);
}

void BenchmarkScreen::start(const ViewContext& context, BenchRequest request) {
  if (runner_) return;
  if (!may_start(context))
    return context.messages.inform("A benchmark can start once the window has finished what it is doing.");
  pause(context);
  std::vector<std::string> options{fmt::format("--devices={}", fmt::join(context.status.plan.devices, ","))};
  if (request.quick) options.emplace_back("--quick");
  if (request.sustain_seconds > 0)
    options.insert(options.end(), {"--cases=sustain", fmt::format("--sustain={}", request.sustain_seconds)});
  output_ = folder_ / (std::string(bench_folder_prefix) + time_stamp());
  state_ = {};
  answered_ = 0;
  if (std::error_code error; !std::filesystem::create_directories(output_, error) && error) {
    results_.emplace(
        read_history(folder_), output_,
        fmt::format(
            "Cannot make the folder '{}': {}. Start Polyglow in another folder, or with --screenshot-dir.",
            output_.string(), error.message()));
    return;
  }
  results_.reset();
  watch_.emplace(request.sustain_seconds > 0 ? "Sustain test"
                 : request.quick             ? "Quick benchmark"
                                             : "Full benchmark");
  runner_.emplace(options, output_);
}

void BenchmarkScreen::show_results(const ViewContext& context) {
  if (shown() || context.frame_capture.busy() || !context.opening.name().empty()) return;
  pause(context);
  results_.emplace(read_history(folder_), "", "");
}

void BenchmarkScreen::go_back() {
  if (runner_) runner_->cancel();
  if (results_) results_->go_back();
}

bool BenchmarkScreen::take_drop(const ViewContext& context, const std::vector<std::string>& paths) {
  const std::string extension = lower_case(std::filesystem::path(paths.front()).extension().string());
  if (extension == ".png" || extension == ".json") show_results(context);
  if (!results_) return shown();
  for (const std::string& path : paths) results_->add_file(path);
  return true;
}

void BenchmarkScreen::poll(const ViewContext& context) {
  if (runner_) {
    state_ = runner_->state();
    if (state_.ended) show_outcome();
  }
  if (!results_) return;
  if (const auto request = results_->take_request()) return start(context, *request);
  if (!results_->closed()) return;
  results_.reset();
  if (resumes_) context.run.set_paused(false);
}

void BenchmarkScreen::show_outcome() {
  std::string notice = state_.failed || runner_->cancelled() ? state_.text : "";
  runner_.reset();
  watch_.reset();
  try {
    add_to_history(output_);
  } catch (const std::runtime_error& error) {
    notice += fmt::format("{}The results were not added to the history: {}", notice.empty() ? "" : "\n",
                          error.what());
  }
  results_.emplace(read_history(folder_), output_, notice);
}

void BenchmarkScreen::draw(const ViewContext& context, glm::dvec2 window) {
  if (results_) return results_->draw(context.ui, window, may_start(context));
  if (watch_->draw(context.ui, state_, window, runner_->cancelled())) runner_->cancel();
}

void BenchmarkScreen::note_presented(const LiveStatus& status) {
  // A run that went on would take part of the devices' time.
  if (!runner_ || answered_ == state_.progress.serial || !status.paused) return;
  glFinish();
  answered_ = state_.progress.serial;
  runner_->answer(answered_, watch_->picture_size());
}

BenchmarkReport BenchmarkScreen::report() const {
  return {.text = state_.text,
          .page = results_  ? std::string(results_->page())
                  : runner_ ? "running"
                            : "",
          .timing = runner_ && state_.progress.timed(),
          .rates = state_.progress.rates,
          .pictures = state_.progress.pictures,
          .results = results_ ? results_->page_text() : "",
          .notice = results_ ? results_->notice() : ""};
}

}  // namespace polyglow
