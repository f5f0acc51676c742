// How a window watches a benchmark that runs in another process.
//
// The benchmark prints its progress as a line of JSON, and waits for a line in answer, which the window sends
// once it has drawn that progress. The window then draws nothing in a timed phase, so it takes no time from
// the devices. The answer holds the width and the height that the window wants pictures to have.
#pragma once

#include <filesystem>
#include <glm/vec2.hpp>
#include <optional>
#include <stop_token>

#include "app/io/media/png.hpp"

namespace polyglow {

enum class BenchPhase : std::uint8_t { starting, surveying, preparing, showing, warming, timing, checking };

struct BenchProgress {
  /// One case on one lineup. Skipped cases are left out.
  struct Run {
    std::string name;
    std::string title;
    std::string lineup;
    std::string unit;
    double least_seconds = 0;  ///< The time that its repeats take on any device.
    std::string outcome{};     ///< It is empty until the run has ended.
  };

  std::uint64_t serial = 0;  ///< It counts the messages.
  BenchPhase phase = BenchPhase::starting;
  std::vector<Run> runs{};
  std::size_t current = 0;
  std::vector<double> rates{};  ///< The rates of the current run's repeats so far.
  std::size_t repeats = 0;      ///< How many it is expected to have.
  std::uint64_t pictures = 0;   ///< It counts the pictures. The last is in the file, as bare RGB bytes.
  int picture_width = 0;
  int picture_height = 0;

  /// Returns whether anything else that used the devices now could change a result.
  [[nodiscard]] bool timed() const {
    return phase == BenchPhase::surveying || phase == BenchPhase::warming || phase == BenchPhase::timing;
  }
};

/// Returns the last whole message in a benchmark's standard output, to which drivers may also print.
std::optional<BenchProgress> last_progress(std::string_view output);

/// The benchmark's end of the exchange. Only the thread that runs the cases calls it.
class BenchWatcher {
 public:
  /// `stop` is stopped if the window closes the benchmark's input.
  BenchWatcher(std::filesystem::path picture_file, std::stop_source stop)
      : picture_file_(std::move(picture_file)), stop_(std::move(stop)) {}

  /// Changes to it are sent with the next message.
  BenchProgress& progress() { return progress_; }
  [[nodiscard]] glm::ivec2 picture_size() const { return picture_size_; }

  /// Each of these sends a message, and waits until the window has drawn it.
  void enter(BenchPhase phase);
  void show(const Image& picture);

 private:
  std::filesystem::path picture_file_;
  std::stop_source stop_;
  BenchProgress progress_;
  glm::ivec2 picture_size_{640, 360};
};

}  // namespace polyglow
