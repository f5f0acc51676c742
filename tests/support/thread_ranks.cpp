#include "tests/support/thread_ranks.hpp"

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

namespace polyglow {
namespace {

struct MessageQueues {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::pair<std::size_t, std::size_t>, std::deque<std::vector<std::byte>>> between;
  std::exception_ptr failure;
  std::vector<bool> ended;
};

class ThreadRank final : public Communicator {
 public:
  ThreadRank(MessageQueues& queues, Place place) : queues_(queues), place_(place) {}

  [[nodiscard]] Place place() const override { return place_; }

  void transfer(std::span<const Outgoing> outgoing, std::span<const Incoming> incoming) override {
    for (const auto& [to, bytes] : outgoing) post(to, bytes);
    for (const auto& [from, room] : incoming) {
      const std::vector<std::byte> bytes = take(from);
      if (bytes.size() != room.size()) throw std::logic_error("the ranks disagree on a message's size");
      std::ranges::copy(bytes, room.begin());
    }
  }

  std::vector<std::byte> gather_bytes(std::span<const std::byte> own) override {
    for (std::size_t rank = 0; rank < place_.size; ++rank) post(rank, own);
    std::vector<std::byte> all;
    for (std::size_t rank = 0; rank < place_.size; ++rank) {
      const std::vector<std::byte> bytes = take(rank);
      all.insert(all.end(), bytes.begin(), bytes.end());
    }
    return all;
  }

 private:
  void post(std::size_t to, std::span<const std::byte> bytes) {
    const std::scoped_lock lock(queues_.mutex);
    queues_.between[{place_.rank, to}].emplace_back(bytes.begin(), bytes.end());
    queues_.changed.notify_all();
  }

  std::vector<std::byte> take(std::size_t from) {
    std::unique_lock lock(queues_.mutex);
    auto& queue = queues_.between[{from, place_.rank}];
    queues_.changed.wait(lock, [&] { return !queue.empty() || queues_.ended[from]; });
    if (queue.empty()) throw std::logic_error("a rank waits for another that has ended");
    std::vector<std::byte> bytes = std::move(queue.front());
    queue.pop_front();
    return bytes;
  }

  MessageQueues& queues_;
  Place place_;
};

}  // namespace

void on_ranks(std::size_t count, const std::function<void(Communicator&)>& work) {
  MessageQueues queues;
  queues.ended.resize(count);
  const auto run = [&](std::size_t rank) {
    ThreadRank own(queues, {rank, count});
    std::exception_ptr failure;
    try {
      work(own);
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(queues.mutex);
    if (!queues.failure) queues.failure = failure;
    queues.ended[rank] = true;
    queues.changed.notify_all();
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (std::size_t rank = 0; rank < count; ++rank) threads.emplace_back(run, rank);
  }
  if (queues.failure) std::rethrow_exception(queues.failure);
}

}  // namespace polyglow
