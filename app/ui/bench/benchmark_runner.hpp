#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "app/bench/measure/progress.hpp"

namespace polyglow {

class Subprocess;

/// One run of `polyglow bench`. That is another process, so a driver that crashes cannot end the window. The
/// process waits at each message until the window answers it, as app/bench/measure/progress.hpp describes.
///
/// Only the main thread calls it, and the window outlives it. A thread of its own waits for the process.
class BenchmarkRunner {
 public:
  struct State {
    BenchProgress progress;
    std::shared_ptr<const Image> picture;  ///< The last that the benchmark sent, or null.
    std::string text;                      ///< The last line that it printed, or how it ended.
    bool ended = false;
    bool failed = false;  ///< It crashed or reported an error. Being cancelled does not count.
  };

  /// `options` are those of the command, apart from --output.
  BenchmarkRunner(std::vector<std::string> options, const std::filesystem::path& folder);

  [[nodiscard]] State state() const;
  /// Lets the benchmark go on from the message with that serial number.
  void answer(std::uint64_t serial, glm::ivec2 picture_size);
  /// Asks it to stop. The results of the cases so far are kept.
  void cancel() { thread_.request_stop(); }
  [[nodiscard]] bool cancelled() const { return thread_.get_stop_token().stop_requested(); }

 private:
  void follow(Subprocess& bench, const std::stop_token& stop);
  void receive(BenchProgress progress, std::string text);
  void end(std::string text, bool failed);

  std::filesystem::path picture_file_;
  mutable std::mutex mutex_;  ///< It guards the next four members.
  std::condition_variable_any answered_;
  State state_;
  std::uint64_t answered_serial_ = 0;
  glm::ivec2 picture_size_{0};
  std::jthread thread_;
};

}  // namespace polyglow
