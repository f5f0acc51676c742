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

/// A worker's signs of life. The worker's thread gives them, and any other may watch.
class Heartbeat {
 public:
  /// `observer` hears the name of each call before it is made.
  explicit Heartbeat(std::function<void(const char*)> observer = {}) : observer_(std::move(observer)) {}

  // For the worker.

  /// Before a call to the driver, whose name must last for ever, or with none while it waits for another
  /// thread. Throws Halted once it is halted.
  void beat(const char* call = nullptr) {
    if (observer_ && call != nullptr) observer_(call);
    call_ = call;
    resting_ = false;
    count_beat();
    throw_if_halted();
  }
  /// After that call. Throws Halted if it came too late: the rest of the program may be gone.
  void returned() {
    call_ = nullptr;
    count_beat();
  }
  void throw_if_halted() const {
    if (halted_) throw Halted();
  }
  /// Silence means nothing until it has work again.
  void set_resting(bool resting) {
    ++beats_;
    resting_ = resting;
    compiling_ = false;
    call_ = nullptr;
  }
  /// A long silence is to be expected.
  void set_compiling(bool compiling) { compiling_ = compiling; }

  // For others.

  [[nodiscard]] std::uint64_t beats() const { return beats_; }
  [[nodiscard]] const char* call() const { return call_; }
  [[nodiscard]] bool resting() const { return resting_; }
  [[nodiscard]] bool compiling() const { return compiling_; }
  [[nodiscard]] bool abandoned() const { return beats_ >= abandoned_mark; }
  void halt() { halted_ = true; }
  /// Gives the worker up, unless it has had a beat since `beats`. Returns whether it did.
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
  std::atomic<bool> resting_ = false;
  std::atomic<bool> compiling_ = false;
  std::atomic<bool> halted_ = false;
};

}  // namespace polyglow
