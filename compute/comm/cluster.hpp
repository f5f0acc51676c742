#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compute/comm/exchange.hpp"

namespace polyglow {

/// The processes that run one simulation. Each has its own workers, and one thread that drives them. Those
/// threads make the same collective calls in the same order. The process of rank 0 is the root.
class Cluster {
 public:
  struct Place {
    std::size_t rank = 0;
    std::size_t size = 1;
  };

  virtual ~Cluster() = default;

  /// This process's rank among all the processes, and their number.
  [[nodiscard]] virtual Place place() const = 0;
  /// The same among the processes on this machine.
  [[nodiscard]] virtual Place local_place() const = 0;
  /// Whether this process is the root, which alone prints and writes files.
  [[nodiscard]] bool is_root() const { return place().rank == 0; }

  /// Collective: every process's values, in the order of their ranks.
  template <typename Value>
  std::vector<Value> gather(const std::vector<Value>& own) {
    static_assert(std::is_trivially_copyable_v<Value>);
    const std::vector<std::byte> bytes = gather_bytes(std::as_bytes(std::span(own)));
    std::vector<Value> all(bytes.size() / sizeof(Value));
    if (!all.empty()) std::memcpy(static_cast<void*>(all.data()), bytes.data(), bytes.size());
    return all;
  }
  /// Collective: every process's text, in the order of their ranks.
  std::vector<std::string> gather_texts(std::string_view own);

  /// Collective: the root's value.
  template <typename Value>
  Value roots(const Value& own) {
    return gather(std::vector{own}).front();
  }

  /// Collective: whether it is true for any process.
  bool any(bool own) {
    const std::vector<char> all = gather(std::vector{static_cast<char>(own)});
    return all != std::vector<char>(all.size());
  }
  /// Collective: returns once all processes have called it.
  void barrier() { any(true); }

  /// Collective: copies the bytes of the process of rank `from` to all the others.
  virtual void broadcast(std::span<std::byte> bytes, std::size_t from) = 0;
  /// Collective: adds the other processes' values to the root's.
  virtual void sum(std::span<float> values) = 0;

  /// Makes an exchange between workers. `ranks` holds each worker's process, in rising order. The cluster
  /// outlives the exchange.
  virtual std::unique_ptr<Exchange> connect(std::vector<std::size_t> ranks) = 0;

  /// If there are other processes, this ends them all with one message and this exit status, and does not
  /// return. Any thread may call it, and must do so before it frees memory that an exchange is using. In a
  /// single process it does nothing.
  virtual void fail(int status, const std::string& message) = 0;
  /// Does the same with status 1, but first lets the root save the run.
  virtual void lose_device(const std::string& message) { fail(1, message); }
  /// Sets how the root saves the run after lose_device(). It may be called on any thread, and the text that
  /// it returns is added to the message. An empty function removes it.
  virtual void set_save_on_failure(const std::function<std::string()>& /*save*/) {}

 private:
  virtual std::vector<std::byte> gather_bytes(std::span<const std::byte> own) = 0;
};

/// The cluster of a process that runs alone. It has no state, so any thread may use it.
Cluster& single_process();

}  // namespace polyglow
