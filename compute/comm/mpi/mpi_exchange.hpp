#pragma once

#include <atomic>
#include <map>

#include "compute/comm/mpi/serialized_mpi.hpp"
#include "compute/comm/thread_exchange.hpp"

namespace polyglow {

/// Workers of one process exchange as threads do, and the others through non-blocking messages.
class MpiExchange final : public Exchange {
 public:
  MpiExchange(SerializedMpi& mpi, MPI_Comm channel, MPI_Datatype quad, std::vector<std::size_t> ranks)
      : mpi_(mpi),
        channel_(channel),
        quad_(quad),
        ranks_(std::move(ranks)),
        threads_(ranks_.size()),
        requests_(ranks_.size()) {}

  void send(std::size_t worker, std::size_t peer, std::span<const std::byte> bytes) override {
    if (shares_memory(worker, peer)) return threads_.send(worker, peer, bytes);
    const std::scoped_lock lock(mpi_.mutex);
    MPI_Isend(bytes.data(), static_cast<int>(bytes.size() / 16), quad_, static_cast<int>(ranks_[peer]),
              tag(worker, peer), channel_, &requests_[worker].sends.emplace_back());
  }

  bool delivered(std::size_t worker) override {
    std::vector<MPI_Request>& sends = requests_[worker].sends;
    if (!complete(sends)) return false;
    sends.clear();
    return threads_.delivered(worker);
  }

  bool receive(std::size_t worker, std::size_t peer, std::span<std::byte> room) override {
    if (shares_memory(worker, peer)) return threads_.receive(worker, peer, room);
    MPI_Request& request = requests_[worker].receives.try_emplace(peer, MPI_REQUEST_NULL).first->second;
    if (request == MPI_REQUEST_NULL) {
      const std::scoped_lock lock(mpi_.mutex);
      MPI_Irecv(room.data(), static_cast<int>(room.size() / 16), quad_, static_cast<int>(ranks_[peer]),
                tag(peer, worker), channel_, &request);
    }
    return complete({&request, 1});
  }

  [[nodiscard]] bool shares_memory(std::size_t worker, std::size_t peer) const override {
    return ranks_[worker] == ranks_[peer];
  }
  std::optional<std::span<const std::byte>> borrow(std::size_t worker, std::size_t peer) override {
    return threads_.borrow(worker, peer);
  }
  void give_back(std::size_t worker) noexcept override { threads_.give_back(worker); }
  [[nodiscard]] bool lent(std::size_t worker) const override { return threads_.lent(worker); }

  void pause(std::size_t /*worker*/) override { SerializedMpi::pause(); }
  void cancel() override {
    cancelled_ = true;
    threads_.cancel();
  }

 private:
  struct Requests {
    std::vector<MPI_Request> sends;
    std::map<std::size_t, MPI_Request> receives;  ///< There is at most one from each peer.
  };

  bool complete(std::span<MPI_Request> requests) {
    if (mpi_.complete(requests)) return true;
    if (cancelled_) throw ExchangeCancelled();
    return false;
  }

  /// A message's tag comes from the two workers' indices within their processes. The tags that every MPI must
  /// offer suffice for 128 workers in a process.
  [[nodiscard]] int tag(std::size_t from, std::size_t to) const {
    const auto place = [&](std::size_t worker) {
      return static_cast<int>(worker) -
             static_cast<int>(std::lower_bound(ranks_.begin(), ranks_.end(), ranks_[worker]) -
                              ranks_.begin());
    };
    return 128 * place(from) + place(to);
  }

  SerializedMpi& mpi_;
  MPI_Comm channel_;
  MPI_Datatype quad_;
  std::vector<std::size_t> ranks_;
  ThreadExchange threads_;
  std::vector<Requests> requests_;  ///< Each worker's open requests.
  std::atomic<bool> cancelled_ = false;
};

}  // namespace polyglow
