#include "app/ui/bench/watch_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/bench/results/result_text.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

std::string phase_text(const BenchProgress& progress) {
  if (progress.phase == BenchPhase::timing)
    return fmt::format("Timing repeat {} of {}", progress.rates.size() + 1,
                       std::max(progress.repeats, progress.rates.size() + 1));
  // These are in the order of BenchPhase.
  constexpr std::array phases{"Starting",
                              "Measuring the devices' peak rates",
                              "Making the particles, and compiling any new kernels",
                              "Showing the scene",
                              "Warming up",
                              "",
                              "Checking the result in double precision"};
  return phases.at(static_cast<std::size_t>(progress.phase));
}

/// Returns how much of the current run's timing is done, from 0 to 1.
double timed_part(const BenchProgress& progress) {
  return progress.repeats > 0
             ? std::min(static_cast<double>(progress.rates.size()) / static_cast<double>(progress.repeats),
                        1.0)
             : 0;
}

/// Draws a bar for each repeat, from a rate of 0.
void draw_repeats(const BenchProgress& progress, glm::vec2 corner, glm::vec2 size) {
  const std::size_t slots = std::max(progress.repeats, progress.rates.size());
  const float pitch = size.x / static_cast<float>(std::max<std::size_t>(slots, 1));
  const float width = pitch > 4 ? 0.8F * pitch : pitch;
  const double highest = progress.rates.empty() ? 1 : std::ranges::max(progress.rates);
  for (std::size_t slot = 0; slot < slots; ++slot) {
    const float x = corner.x + pitch * static_cast<float>(slot);
    fill_box({x, corner.y}, {width, size.y}, colours::field);
    if (slot >= progress.rates.size()) continue;
    const float height = 0.92F * size.y * static_cast<float>(progress.rates[slot] / highest);
    fill_box({x, corner.y + size.y - height}, {width, height}, colours::blue);
  }
}

void draw_rate(Interface& ui, const BenchProgress& progress, Area place) {
  const float em = ui.em();
  ImGui::PushStyleColor(ImGuiCol_WindowBg, colours::bar);
  ui.begin_panel("rate", place, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  ImGui::PopStyleColor();
  const glm::vec2 corner = cursor_place();
  const float chart = room_across() > 36 * em ? std::min(0.3F * room_across(), 20 * em) : 0;
  const float width = room_across() - chart - em / 2;
  const BenchProgress::Run* run =
      progress.current < progress.runs.size() ? &progress.runs[progress.current] : nullptr;
  text_at(corner + glm::vec2(0, 1.6F * em),
          (run != nullptr ? run->lineup + " · " : "") + phase_text(progress), colours::faint, width);
  if (run != nullptr) {
    if (chart > 0)
      draw_repeats(progress, corner + glm::vec2(room_across() - chart, em / 4), {chart, 6.4F * em});
    const FontScope heading = ui.use_font(Font::heading);
    text_at(corner, run->title, colours::text, width);
    if (!progress.rates.empty()) {
      const std::string rate = rate_text(quantile(progress.rates, 0.5), run->unit);
      const std::string number = rate.substr(0, rate.size() - run->unit.size());
      float x = 0;
      if (width > 20 * em) {
        const FontScope figure = ui.use_font(Font::figure);
        text_at(corner + glm::vec2(0, 2.9F * em), number, colours::blue);
        x = text_width(number);
      }
      text_at(corner + glm::vec2(x, (x > 0 ? 4.95F : 2.9F) * em), x > 0 ? run->unit : rate, colours::blue,
              width - x);
    }
  }
  ui.end_window();
}

}  // namespace

bool WatchView::draw(Interface& ui, const BenchmarkRunner::State& state, glm::dvec2 window, bool cancelling) {
  const double em = ui.em();
  const double left = std::round(std::min(22 * em, 0.45 * window.x));
  const double bottom = std::round((window.x - left > 23 * em ? 8.2 : 5.4) * em);
  const Area scene{{left, 0}, glm::max(window - glm::dvec2(left, bottom), 1.0)};
  const double density = ImGui::GetIO().DisplayFramebufferScale.x;
  picture_size_ = scene.size * std::min(density, 1920 / std::max(scene.size.x, scene.size.y));

  ui.begin_panel("cases", {{0, 0}, {left, window.y}});
  const bool cancelled = draw_list(ui, state.progress, cancelling);
  ui.end_window();

  if (state.picture != picture_) scene_ = Texture(*(picture_ = state.picture));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ui.begin_panel("scene", scene, ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollbar);
  ImGui::PopStyleVar();
  scene_.draw(scene.corner, scene.size);
  ui.end_window();
  draw_rate(ui, state.progress, {{left, scene.size.y}, {scene.size.x, bottom}});
  return cancelled;
}

double WatchView::seconds_left(const BenchProgress& progress) const {
  // The median leaves out the runs that compiled kernels.
  const double beyond = quantile(extra_seconds_, 0.5);
  double left = 0;
  for (std::size_t run = progress.current; run < progress.runs.size(); ++run)
    left += (progress.runs[run].least_seconds + beyond) *
            (run == progress.current ? 1 - timed_part(progress) : 1);
  return left;
}

bool WatchView::draw_list(Interface& ui, const BenchProgress& progress, bool cancelling) {
  const float em = ui.em();
  const bool moved_on = std::exchange(current_, progress.current) != progress.current;
  if (moved_on)
    extra_seconds_.push_back(std::max(
        std::exchange(since_run_, {}).seconds() - progress.runs.at(current_ - 1).least_seconds, 0.0));
  const std::size_t count = progress.runs.size();
  const double left = seconds_left(progress);
  ui.heading(title_);
  progress_bar(
      count > 0 ? (static_cast<double>(current_) + timed_part(progress)) / static_cast<double>(count) : 0,
      count == 0 ? ""
                 : fmt::format("{} of {} · about {} left", std::min(current_ + 1, count), count,
                               left < 90 ? fmt::format("{:.0f} s", 5 * std::ceil(left / 5))
                                         : fmt::format("{:.0f} min", left / 60)));
  if (room_across() > 18 * em) {
    const FontScope minor = ui.use_font(Font::minor);
    faint_text("The picture holds still while a case is timed, so that watching does not change the score.");
  }
  ImGui::Separator();

  ImGui::BeginChild("runs", {0, -ImGui::GetFrameHeightWithSpacing()}, false, ImGuiWindowFlags_NoNav);
  const bool one_lineup = std::ranges::all_of(progress.runs, [&](const BenchProgress::Run& run) {
    return run.lineup == progress.runs.front().lineup;
  });
  for (std::size_t index = 0; index < count; ++index) {
    const BenchProgress::Run& run = progress.runs[index];
    const glm::vec2 corner = cursor_place();
    const glm::vec2 size(room_across(), (one_lineup ? 1.6F : 2.5F) * em);
    ImGui::Dummy({size.x, size.y});
    if (index == current_) fill_box(corner, size, colours::field, em / 4);
    if (index == current_ && moved_on) ImGui::SetScrollHereY();
    const glm::vec2 start = corner + glm::vec2(0.5F, 0.3F) * em;
    text_at(start, run.name, index <= current_ ? colours::text : colours::faint, size.x - em);
    const FontScope minor = ui.use_font(Font::minor);
    if (size.x > 16 * em)
      text_before(start + glm::vec2(size.x - em, 0.1F * em), run.outcome,
                  run.outcome == "no score" ? colours::red : colours::blue);
    if (!one_lineup) text_at(start + glm::vec2(0, 1.05F * em), run.lineup, colours::faint, size.x - em);
  }
  ImGui::EndChild();
  ImGui::BeginDisabled(cancelling);
  const bool cancelled =
      ui.button("stop benchmark", cancelling ? "Cancelling…" : "Cancel", "The cases so far are kept (Esc)");
  ImGui::EndDisabled();
  return cancelled;
}

}  // namespace polyglow
