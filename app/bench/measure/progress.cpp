#include "app/bench/measure/progress.hpp"

#include <fstream>
#include <glm/common.hpp>
#include <iostream>

#include "app/io/reports/json.hpp"

namespace polyglow {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BenchProgress::Run, name, title, lineup, unit, least_seconds, outcome)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BenchProgress, serial, phase, runs, current, rates, repeats, pictures,
                                   picture_width, picture_height)

namespace {

constexpr std::string_view message_start = "polyglow-progress ";

}  // namespace

std::optional<BenchProgress> last_progress(std::string_view output) {
  const std::size_t start = output.rfind(message_start);
  const std::size_t end = output.find('\n', start);
  if (end == std::string_view::npos) return std::nullopt;
  return nlohmann::json::parse(output.substr(start, end - start).substr(message_start.size()))
      .get<BenchProgress>();
}

void BenchWatcher::enter(BenchPhase phase) {
  if (stop_.stop_requested()) return;
  progress_.phase = phase;
  ++progress_.serial;
  std::cout << std::string(message_start) + one_line(nlohmann::json(progress_)) + '\n' << std::flush;
  if (!(std::cin >> picture_size_.x >> picture_size_.y)) stop_.request_stop();
  picture_size_ = glm::clamp(picture_size_, 16, 2560);
}

void BenchWatcher::show(const Image& picture) {
  std::ofstream(picture_file_, std::ios::binary)
      .write(reinterpret_cast<const char*>(picture.pixels.data()), std::ssize(picture.pixels));
  ++progress_.pictures;
  progress_.picture_width = picture.width;
  progress_.picture_height = picture.height;
  enter(BenchPhase::showing);
}

}  // namespace polyglow
