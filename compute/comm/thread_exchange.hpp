#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "compute/comm/exchange.hpp"

namespace polyglow {

/// The exchange between threads of one process. Each copies straight out of the others' memory.
class ThreadExchange final : public Exchange {
 public:
  explicit ThreadExchange(std::size_t workers) : desks_(workers) {}

  void start(std::size_t worker, std::span<const Message> outgoing,
             std::span<const Message> incoming) override;
  bool advance(std::size_t worker) override;
  void pause(std::size_t worker) override;
  void cancel() override;

 private:
  struct Desk {
    std::vector<Message> offered;  ///< Until their peers have copied them.
    std::vector<Message> awaited;
    bool stirred = false;  ///< Since the worker last advanced.
    std::condition_variable stirring;
  };
  void stir(std::size_t worker);

  std::mutex mutex_;
  std::vector<Desk> desks_;
  bool cancelled_ = false;
};

}  // namespace polyglow
