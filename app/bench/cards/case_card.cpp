#include "app/bench/cards/case_card.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "app/bench/results/result_text.hpp"
#include "app/io/media/canvas.hpp"
#include "app/io/text/number_format.hpp"

namespace polyglow {
namespace {

constexpr int screenshot_width = 1600;
constexpr float margin = 44;
constexpr float left = scene_size.x + margin;
constexpr float column = screenshot_width - left - margin;
constexpr float label_width = 118;
constexpr TextStyle plain{19};
constexpr TextStyle faint{19, inks::faint};
constexpr TextStyle small{16, inks::faint};
constexpr std::array<Ink, time_parts.size()> part_inks{inks::blue, inks::amber, inks::green, inks::grey};

/// Fills the column beside the scene with text, from the top down.
class TextColumn {
 public:
  explicit TextColumn(Canvas& canvas) : canvas_(canvas) {}

  void paragraph(const std::string& line, TextStyle pen, float gap = 0) {
    top_ = canvas_.write({left, top_}, line, pen, column) + gap;
  }

  void row(const std::string& label, const std::string& line, TextStyle pen = plain) {
    canvas_.write({left, top_}, label, faint);
    top_ = canvas_.write({left + label_width, top_}, line, pen, column - label_width) + 3;
  }

  void rule() {
    canvas_.box({left, top_ + 12}, {column, 1}, inks::rule);
    top_ += 26;
  }

  void bars(const CaseResult& result) {
    canvas_.write({left, top_}, result.bench_case.steps() ? "A step" : "A picture", faint);
    float x = left + label_width;
    for (std::size_t part = 0; part < time_parts.size(); ++part) {
      canvas_.box({x, top_ + 6}, {14, 14}, part_inks.at(part));
      canvas_.write({x + 21, top_}, time_parts.at(part), faint);
      x += canvas_.width_of(time_parts.at(part), faint) + 46;
    }
    top_ += 36;
    for (std::size_t worker = 0; worker < result.workers.size(); ++worker)
      bar(worker, result.workers[worker]);
  }

  [[nodiscard]] float top() const { return top_; }

 private:
  void bar(std::size_t number, const WorkerTiming& worker) {
    canvas_.write({left, top_}, fmt::format("Worker {}", number), faint);
    const double all = std::accumulate(worker.seconds.begin(), worker.seconds.end(), 0.0);
    std::string line =
        fmt::format("device {}, {} particles", worker.report.device, grouped(worker.report.count));
    float x = left + label_width;
    for (std::size_t part = 0; part < time_parts.size(); ++part) {
      const double share = worker.seconds.at(part) / all;
      const float width = (column - label_width) * static_cast<float>(share);
      canvas_.box({x, top_ + 1}, {width, 24}, part_inks.at(part));
      x += width;
      if (share >= 0.005) line += fmt::format(" · {} {:.0f}%", time_parts.at(part), 100 * share);
    }
    top_ = canvas_.write({left + label_width, top_ + 28}, line, small, column - label_width) + 8;
  }

  Canvas& canvas_;
  float top_ = 34;
};

/// Plots the rate against time, from a rate of 0, over the lower part of the scene.
void plot_rates(Canvas& canvas, const CaseResult& result) {
  constexpr glm::vec2 corner{96, 600};
  constexpr glm::vec2 size{scene_size.x - 140, 150};
  canvas.box({0, corner.y - 60}, {scene_size.x, scene_size.y - corner.y + 60}, inks::paper);
  canvas.write({24, corner.y - 48}, fmt::format("{} against time", result.bench_case.unit()), faint);
  for (const float level : {0.0F, 0.5F, 1.0F}) {
    const float y = corner.y + size.y * (1 - level);
    canvas.box({corner.x, y}, {size.x, 1}, inks::rule);
    canvas.write({24, y - 11}, with_prefix(level * result.rate(1)), small);
  }
  const std::string end = duration(result.seconds);
  canvas.write({corner.x, corner.y + size.y + 8}, "0", small);
  canvas.write({corner.x + size.x - canvas.width_of(end, small), corner.y + size.y + 8}, end, small);
  const auto place = [&](std::size_t i) {
    return corner + size * glm::vec2(static_cast<double>(i) / static_cast<double>(result.rates.size() - 1),
                                     1 - result.rates[i] / result.rate(1));
  };
  for (std::size_t i = 1; i < result.rates.size(); ++i) canvas.line(place(i - 1), place(i), inks::blue);
}

void write_devices(TextColumn& text, const BenchResults& results, const CaseResult& result) {
  const bool sharing = result.lineup.kind == Lineup::Kind::shared_device;
  text.row("Run on", lineup_text(result), sharing ? TextStyle{plain.size, inks::amber} : plain);
  for (const std::size_t index : std::set(result.lineup.devices.begin(), result.lineup.devices.end())) {
    const DeviceInfo& device = results.devices[index];
    text.row(fmt::format("Device {}", index), device.name);
    text.row("", driver_text(device), small);
  }
  if (!result.scored()) return;
  std::set<std::string> renderers;
  for (const WorkerTiming& worker : result.workers) renderers.insert(worker.report.route->gl_renderer);
  text.row("Buffer path", path_text(result) + (result.bench_case.steps() ? ", not in use while timing" : ""));
  for (const std::string& renderer : renderers) text.row("", "OpenGL on " + renderer, small);
}

}  // namespace

Image draw_case_card(const BenchResults& results, const CaseResult& result, const Image& scene) {
  Canvas canvas(screenshot_width, scene_size.y);
  TextColumn text(canvas);
  text.paragraph(fmt::format("Polyglow {} {}benchmark · {}, version {} · {}", POLYGLOW_VERSION,
                             results.quick ? "quick " : "", result.bench_case.name, result.bench_case.version,
                             results.date),
                 faint, 10);
  text.paragraph(title(result.bench_case), {32}, 2);
  text.paragraph(scene_text(result.bench_case), faint, 12);
  if (result.scored()) {
    text.paragraph(outcome(result), {64, inks::blue}, -4);
    text.paragraph(other_rates(result), {24}, 2);
    text.paragraph(repeat_text(result), faint);
    text.rule();
    if (result.bench_case.sustain_seconds > 0) text.row("Sustained", sustain_text(result));
    text.row("Error", error_text(result));
    text.row("Of the peak", peak_text(results, result));
  } else {
    text.paragraph("No score", {64, inks::red});
    text.paragraph(result.reason.substr(0, 600), plain);
  }
  text.rule();
  write_devices(text, results, result);
  if (result.scored()) {
    text.rule();
    text.bars(result);
  }
  canvas.grow_to(text.top() + 20);
  canvas.box({0, 0}, {scene_size.x, canvas.image().height}, {0, 0, 0});
  canvas.paste(scene, {0, result.scored() && result.bench_case.sustain_seconds > 0 ? -130 : 0});
  if (result.scored() && result.bench_case.sustain_seconds > 0) plot_rates(canvas, result);
  return canvas.image();
}

}  // namespace polyglow
