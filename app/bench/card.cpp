#include "app/bench/card.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "app/bench/words.hpp"
#include "app/io/media/sheet.hpp"
#include "app/io/reports/number_words.hpp"

namespace polyglow {
namespace {

constexpr int card_width = 1600;
constexpr float margin = 44;
constexpr float left = scene_size.x + margin;
constexpr float column = card_width - left - margin;
constexpr float label_width = 118;
constexpr Pen plain{19};
constexpr Pen faint{19, inks::faint};
constexpr Pen small{16, inks::faint};
constexpr std::array<Ink, bar_parts.size()> part_inks{inks::blue, inks::amber, inks::green, Ink{78, 85, 106}};

/// Fills the column beside the scene, from the top down.
class TextColumn {
 public:
  explicit TextColumn(Sheet& sheet) : sheet_(sheet) {}

  void say(const std::string& words, Pen pen, float gap = 0) {
    top_ = sheet_.write({left, top_}, words, pen, column) + gap;
  }

  void fact(const std::string& label, const std::string& words, Pen pen = plain) {
    sheet_.write({left, top_}, label, faint);
    top_ = sheet_.write({left + label_width, top_}, words, pen, column - label_width) + 3;
  }

  void rule() {
    sheet_.box({left, top_ + 12}, {column, 1}, inks::rule);
    top_ += 26;
  }

  void bars(const CaseResult& result) {
    sheet_.write({left, top_}, result.of.steps() ? "A step" : "A picture", faint);
    float x = left + label_width;
    for (std::size_t part = 0; part < bar_parts.size(); ++part) {
      sheet_.box({x, top_ + 6}, {14, 14}, part_inks.at(part));
      sheet_.write({x + 21, top_}, bar_parts.at(part), faint);
      x += sheet_.width_of(bar_parts.at(part), faint) + 46;
    }
    top_ += 36;
    for (std::size_t worker = 0; worker < result.workers.size(); ++worker)
      bar(worker, result.workers[worker]);
  }

  [[nodiscard]] float top() const { return top_; }

 private:
  void bar(std::size_t number, const WorkerBar& worker) {
    sheet_.write({left, top_}, fmt::format("Worker {}", number), faint);
    const double all = std::accumulate(worker.seconds.begin(), worker.seconds.end(), 0.0);
    std::string words =
        fmt::format("device {}, {} particles", worker.report.device, grouped(worker.report.count));
    float x = left + label_width;
    for (std::size_t part = 0; part < bar_parts.size(); ++part) {
      const double share = worker.seconds.at(part) / all;
      const float width = (column - label_width) * static_cast<float>(share);
      sheet_.box({x, top_ + 1}, {width, 24}, part_inks.at(part));
      x += width;
      if (share >= 0.005) words += fmt::format(" · {} {:.0f}%", bar_parts.at(part), 100 * share);
    }
    top_ = sheet_.write({left + label_width, top_ + 28}, words, small, column - label_width) + 8;
  }

  Sheet& sheet_;
  float top_ = 34;
};

/// The rate against time, from 0, below the scene's middle.
void plot_rates(Sheet& sheet, const CaseResult& result) {
  constexpr glm::vec2 corner{96, 600};
  constexpr glm::vec2 size{scene_size.x - 140, 150};
  sheet.box({0, corner.y - 60}, {scene_size.x, scene_size.y - corner.y + 60}, inks::paper);
  sheet.write({24, corner.y - 48}, fmt::format("{} against time", result.of.unit()), faint);
  for (const float level : {0.0F, 0.5F, 1.0F}) {
    const float y = corner.y + size.y * (1 - level);
    sheet.box({corner.x, y}, {size.x, 1}, inks::rule);
    sheet.write({24, y - 11}, with_prefix(level * result.rate(1)), small);
  }
  const std::string end = duration(result.seconds);
  sheet.write({corner.x, corner.y + size.y + 8}, "0", small);
  sheet.write({corner.x + size.x - sheet.width_of(end, small), corner.y + size.y + 8}, end, small);
  const auto place = [&](std::size_t i) {
    return corner + size * glm::vec2(static_cast<double>(i) / static_cast<double>(result.rates.size() - 1),
                                     1 - result.rates[i] / result.rate(1));
  };
  for (std::size_t i = 1; i < result.rates.size(); ++i) sheet.line(place(i - 1), place(i), inks::blue);
}

void tell_of_devices(TextColumn& text, const BenchResults& results, const CaseResult& result) {
  const bool sharing = result.lineup.kind == Lineup::Kind::shared_device;
  text.fact("Run on", lineup_words(result), sharing ? Pen{plain.size, inks::amber} : plain);
  for (const std::size_t index : std::set(result.lineup.devices.begin(), result.lineup.devices.end())) {
    const DeviceInfo& device = results.devices[index];
    text.fact(fmt::format("Device {}", index), device.name);
    text.fact("", driver_words(device), small);
  }
  if (!result.scored()) return;
  std::set<std::string> renderers;
  for (const WorkerBar& worker : result.workers) renderers.insert(worker.report.route->gl_renderer);
  text.fact("Buffer path", path_words(result) + (result.of.steps() ? ", not in use while timing" : ""));
  for (const std::string& renderer : renderers) text.fact("", "OpenGL on " + renderer, small);
}

}  // namespace

Image draw_card(const BenchResults& results, const CaseResult& result, const Image& scene) {
  Sheet sheet(card_width, scene_size.y);
  TextColumn text(sheet);
  text.say(fmt::format("Polyglow {} {}benchmark · {}, version {} · {}", POLYGLOW_VERSION,
                       results.quick ? "quick " : "", result.of.name, result.of.version, results.date),
           faint, 10);
  text.say(title(result.of), {32}, 2);
  text.say(scene_words(result.of), faint, 12);
  if (result.scored()) {
    text.say(outcome(result), {64, inks::blue}, -4);
    text.say(other_rates(result), {24}, 2);
    text.say(repeat_words(result), faint);
    text.rule();
    if (result.of.sustain_seconds > 0) text.fact("Sustained", sustain_words(result));
    text.fact("Error", error_words(result));
    text.fact("Of the peak", peak_words(results, result));
  } else {
    text.say("No score", {64, inks::red});
    text.say(result.reason.substr(0, 600), plain);
  }
  text.rule();
  tell_of_devices(text, results, result);
  if (result.scored()) {
    text.rule();
    text.bars(result);
  }
  sheet.grow_to(text.top() + 20);
  sheet.box({0, 0}, {scene_size.x, sheet.image().height}, {0, 0, 0});
  sheet.paste(scene, {0, result.scored() && result.of.sustain_seconds > 0 ? -130 : 0});
  if (result.scored() && result.of.sustain_seconds > 0) plot_rates(sheet, result);
  return sheet.image();
}

}  // namespace polyglow
