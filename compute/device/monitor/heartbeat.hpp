#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>

namespace polyglow {

/// Thrown on a worker's thread to get it out of its job.
class Halted : public std::runtime_error {
 public:
  Halted() : std::runtime_error("the worker was halted") {}
};

/// Shows whether a worker is making progress. The worker's thread beats it around each call to the driver,
/// and any other thread may watch it.
class Heartbeat {
 public:
  /// `observer` is given the name of each call before it is made.
  explicit Heartbeat(std::function<void(const char*)> observer = {}) : observer_(std::move(observer)) {}

  // The worker's thread calls these.

  /// Call this before a call to the driver, with a name that lasts for ever, or with no name while waiting
  /// for another thread. Throws Halted once halt() has been called.
  void beat(const char* call = nullptr) {
    if (observer_ && call != nullptr) observer_(call);
    call_ = call;
    idle_ = false;
    count_beat();
    throw_if_halted();
  }
  /// Call this after the driver returns. Throws Halted if the worker was abandoned meanwhile, since the rest
  /// of the program may be gone.
  void returned() {
    call_ = nullptr;
    count_beat();
  }
  void throw_if_halted() const {
    if (halted_) throw Halted();
  }
  /// A worker with no job does not beat, and is not taken for hung.
  void set_idle(bool idle) {
    ++beats_;
    idle_ = idle;
    compiling_ = false;
    call_ = nullptr;
  }
  /// While the driver compiles, a long time without a beat is to be expected.
  void set_compiling(bool compiling) { compiling_ = compiling; }

  // Any thread may call these.

  [[nodiscard]] std::uint64_t beats() const { return beats_; }
  [[nodiscard]] const char* call() const { return call_; }
  [[nodiscard]] bool idle() const { return idle_; }
  [[nodiscard]] bool compiling() const { return compiling_; }
  [[nodiscard]] bool abandoned() const { return beats_ >= abandoned_mark; }
  void halt() { halted_ = true; }
  /// Abandons the worker as hung, unless it has had a beat since `beats`. Returns whether it did.
  bool abandon(std::uint64_t beats) {
    if (!beats_.compare_exchange_strong(beats, abandoned_mark)) return false;
    halt();
    return true;
  }

 private:
  static constexpr std::uint64_t abandoned_mark = std::uint64_t{1} << 63U;

  void count_beat() {
    if (++beats_ >= abandoned_mark) throw Halted();
  }

  std::function<void(const char*)> observer_;
  std::atomic<std::uint64_t> beats_ = 0;
  std::atomic<const char*> call_ = nullptr;
  std::atomic<bool> idle_ = false;
  std::atomic<bool> compiling_ = false;
  std::atomic<bool> halted_ = false;
};

}  // namespace polyglow
