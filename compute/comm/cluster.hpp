#pragma once

#include <memory>

#include "compute/comm/exchange.hpp"
#include "compute/model/ranks/communicator.hpp"

namespace polyglow {

/// The processes that run one simulation. Each has its own workers, and one thread that drives them. The
/// cluster is the communicator of those threads. The root alone prints.
class Cluster : public Communicator {
 public:
  /// Saves a run on every rank, with that communicator, and returns text to add to the failure's message.
  using Save = std::function<std::string(Communicator&)>;

  /// This process's rank among the processes on this machine, and their number.
  [[nodiscard]] virtual Place local_place() const = 0;
  /// A second communicator of the same processes, for the threads that write files while the run goes on.
  virtual Communicator& background() = 0;

  /// Collective: adds the other processes' values to the root's.
  virtual void sum(std::span<float> values) = 0;

  /// Makes an exchange between workers. `ranks` holds each worker's process, in rising order. The cluster
  /// outlives the exchange.
  virtual std::unique_ptr<Exchange> connect(std::vector<std::size_t> ranks) = 0;

  /// If there are other processes, this ends them all with one message and this exit status, and does not
  /// return. Any thread may call it, and must do so before it frees memory that an exchange is using. In a
  /// single process it does nothing.
  virtual void fail(int status, const std::string& message) = 0;
  /// Does the same with status 1, but first lets the ranks save the run.
  virtual void lose_device(const std::string& message) { fail(1, message); }
  /// Sets how the run is saved after lose_device(), on a thread of the cluster's own. It is saved only if all
  /// ranks have set that. An empty function removes it.
  virtual void set_save_on_failure(const Save& /*save*/) {}
};

/// The cluster of a process that runs alone. It has no state, so any thread may use it.
Cluster& single_process();

}  // namespace polyglow
