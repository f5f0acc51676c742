#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compute/comm/exchange.hpp"

namespace polyglow {

/// The processes that run one simulation. Each has its own director and workers, and every director makes the
/// same collective calls in the same order.
class Cluster {
 public:
  struct Place {
    std::size_t rank = 0;
    std::size_t size = 1;
  };

  virtual ~Cluster() = default;

  /// Among all processes.
  [[nodiscard]] virtual Place place() const = 0;
  /// Among those on this machine.
  [[nodiscard]] virtual Place local_place() const = 0;
  /// The leader alone prints, and writes files.
  [[nodiscard]] bool leads() const { return place().rank == 0; }

  /// Collective: every process's values, in the order of their ranks.
  template <typename Value>
  std::vector<Value> gather(const std::vector<Value>& own) {
    static_assert(std::is_trivially_copyable_v<Value>);
    const std::vector<std::byte> bytes = gather_bytes(std::as_bytes(std::span(own)));
    std::vector<Value> all(bytes.size() / sizeof(Value));
    if (!all.empty()) std::memcpy(static_cast<void*>(all.data()), bytes.data(), bytes.size());
    return all;
  }
  /// Collective: whether it is true for any process.
  bool any(bool own) {
    const std::vector<char> all = gather(std::vector{static_cast<char>(own)});
    return all != std::vector<char>(all.size());
  }
  /// Collective.
  virtual void broadcast(std::span<std::byte> bytes, std::size_t from) = 0;
  /// Collective: adds the others' values to the leader's.
  virtual void sum(std::span<float> values) = 0;

  /// An exchange between workers, given the rising rank of each. The cluster outlives it.
  virtual std::unique_ptr<Exchange> connect(std::vector<std::size_t> ranks) = 0;

  /// With other processes, ends them all with one message and this exit status, and does not return. Any
  /// thread may call it, and must before it frees memory that an exchange is using. Alone, it does nothing.
  virtual void fail(int status, const std::string& message) = 0;
  /// Likewise, after the leader has made its rescue.
  virtual void lose_device(const std::string& message) { fail(1, message); }
  /// The leader calls this on some thread, and adds what it returns to the message. An empty one ends that.
  virtual void set_rescue(const std::function<std::string()>& /*rescue*/) {}

 private:
  virtual std::vector<std::byte> gather_bytes(std::span<const std::byte> own) = 0;
};

/// The cluster of a process that runs alone. It has no state.
Cluster& lone_process();

}  // namespace polyglow
