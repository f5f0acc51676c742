#include "app/ui/bench/benchmark_runner.hpp"

#include <fmt/format.h>

#include <fstream>
#include <utility>

#include "app/ui/window/window.hpp"
#include "platform/subprocess.hpp"
#include "platform/system.hpp"

namespace polyglow {

BenchmarkRunner::BenchmarkRunner(std::vector<std::string> options, const std::filesystem::path& folder)
    : picture_file_(folder / ".picture") {
  options.insert(options.begin(), {own_program(), "bench", "--output=" + folder.string(),
                                   "--watcher=" + picture_file_.string()});
  thread_ = std::jthread([this, options, folder](const std::stop_token& stop) {
    try {
      Subprocess bench(options, {}, true);
      follow(bench, stop);
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex_);
      state_.text = error.what();
      state_.failed = true;
    }
    // The folder goes too if it is empty.
    std::error_code ignored;
    std::filesystem::remove(picture_file_, ignored);
    std::filesystem::remove(folder, ignored);
    const std::scoped_lock lock(mutex_);
    state_.ended = true;
    Window::wake();
  });
}

BenchmarkRunner::State BenchmarkRunner::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void BenchmarkRunner::answer(std::uint64_t serial, glm::ivec2 picture_size) {
  const std::scoped_lock lock(mutex_);
  answered_serial_ = serial;
  picture_size_ = picture_size;
  answered_.notify_one();
}

void BenchmarkRunner::follow(Subprocess& bench, const std::stop_token& stop) {
  std::size_t parsed_bytes = 0;
  for (std::uint64_t serial = 0; !stop.stop_requested();) {
    if (const auto ending = bench.wait_for_output(0.1)) {
      const std::string line = last_line(bench.err());
      if (ending->signal == 0) return end(line, ending->status != 0);
      return end(
          fmt::format("The benchmark crashed with {}, after: {}", describe_signal(ending->signal), line),
          true);
    }
    // Parsing the same message again would take a little time from a CPU that is being timed.
    std::optional<BenchProgress> progress =
        std::exchange(parsed_bytes, bench.out().size()) != bench.out().size() ? last_progress(bench.out())
                                                                              : std::nullopt;
    if (!progress || progress->serial == serial) continue;
    serial = progress->serial;
    receive(std::move(*progress), last_line(bench.err()));

    std::unique_lock lock(mutex_);
    if (!answered_.wait(lock, stop, [&] { return answered_serial_ == serial; })) break;
    const std::string line = fmt::format("{} {}\n", picture_size_.x, picture_size_.y);
    lock.unlock();
    bench.feed({reinterpret_cast<const std::uint8_t*>(line.data()), line.size()}, 1);
  }
  bench.end_feed();
  bench.interrupt();
  // A benchmark that is stuck in a driver is killed after this.
  bench.wait(3);
  end("The benchmark was cancelled.", false);
}

void BenchmarkRunner::receive(BenchProgress progress, std::string text) {
  std::shared_ptr<Image> picture;
  if (progress.phase == BenchPhase::showing) {
    picture = std::make_shared<Image>(Image{progress.picture_width, progress.picture_height, {}});
    picture->pixels.resize(3 * static_cast<std::size_t>(picture->width) *
                           static_cast<std::size_t>(picture->height));
    std::ifstream(picture_file_, std::ios::binary)
        .read(reinterpret_cast<char*>(picture->pixels.data()), std::ssize(picture->pixels));
  }
  const std::scoped_lock lock(mutex_);
  state_.progress = std::move(progress);
  state_.text = std::move(text);
  if (picture) state_.picture = std::move(picture);
  Window::wake();
}

void BenchmarkRunner::end(std::string text, bool failed) {
  const std::scoped_lock lock(mutex_);
  state_.text = std::move(text);
  state_.failed = failed;
}

}  // namespace polyglow
