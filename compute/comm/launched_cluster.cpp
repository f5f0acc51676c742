#include "compute/comm/mpi_cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <numeric>
#include <thread>

#ifdef POLYGLOW_MPI
#include <mpi.h>
#endif

#include "compute/comm/launcher.hpp"
#include "compute/comm/thread_exchange.hpp"

namespace polyglow {
namespace {

using namespace std::chrono_literals;

#ifdef POLYGLOW_MPI

/// Lets one thread at a time call MPI, as MPI_THREAD_SERIALIZED requires. No thread blocks inside MPI.
struct SerializedMpi {
  std::mutex mutex;

  bool complete(std::span<MPI_Request> requests) {
    const std::scoped_lock lock(mutex);
    int done = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  }

  /// Starts one operation, and waits for it. A `bulky` one needs frequent calls for as long as it lasts.
  void run(const std::function<void(MPI_Request*)>& start, bool bulky = true) {
    MPI_Request request = MPI_REQUEST_NULL;
    {
      const std::scoped_lock lock(mutex);
      start(&request);
    }
    // A rank may wait minutes for the root, whose cores it must not take.
    const auto began = std::chrono::steady_clock::now();
    while (!complete({&request, 1})) {
      pause();
      if (!bulky && std::chrono::steady_clock::now() - began > 100ms) std::this_thread::sleep_for(1ms);
    }
  }

  static void pause() { std::this_thread::sleep_for(10us); }
};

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

Cluster::Place place_in(MPI_Comm group) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &size);
  return {static_cast<std::size_t>(rank), static_cast<std::size_t>(size)};
}

/// A process that fails sends the root a notice: its exit status as one character, and its message. A thread
/// of the root passes the first notice on to all. So no process need reach a collective to learn of a
/// failure.
class MpiCluster final : public Cluster {
 public:
  MpiCluster(FailureReporter report, const Launch& launch) : report_(std::move(report)) {
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    place_ = place_in(MPI_COMM_WORLD);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    local_place_ = place_in(machine);
    MPI_Comm_free(&machine);
    MPI_Comm_dup(MPI_COMM_WORLD, &messages_);
    MPI_Comm_dup(MPI_COMM_WORLD, &notices_);
    MPI_Type_contiguous(16, MPI_BYTE, &quad_);
    MPI_Type_commit(&quad_);
    watcher_ = std::jthread([this](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(20ms)) poll_notices();
    });
    if (place_.size == 1 && (launch.processes || launch.rank > 0))
      fail(1, "the launcher is of another MPI than this build; use the mpirun of the same one");
    if (threading < MPI_THREAD_SERIALIZED)
      fail(1, "this MPI library does not allow threads; use one with MPI_THREAD_SERIALIZED");
  }

  ~MpiCluster() override {
    mpi_.run([](MPI_Request* request) { MPI_Ibarrier(MPI_COMM_WORLD, request); }, false);
    watcher_ = {};
    MPI_Finalize();
  }

  [[nodiscard]] Place place() const override { return place_; }
  [[nodiscard]] Place local_place() const override { return local_place_; }

  void broadcast(std::span<std::byte> bytes, std::size_t from) override {
    for (std::size_t first = 0; first < bytes.size(); first += most_per_call) {
      mpi_.run([&](MPI_Request* request) {
        MPI_Ibcast(&bytes[first], static_cast<int>(std::min(bytes.size() - first, most_per_call)), MPI_BYTE,
                   static_cast<int>(from), MPI_COMM_WORLD, request);
      });
    }
  }

  void sum(std::span<float> values) override {
    for (std::size_t first = 0; first < values.size(); first += most_per_call) {
      mpi_.run([&](MPI_Request* request) {
        MPI_Ireduce(is_root() ? MPI_IN_PLACE : &values[first], is_root() ? &values[first] : nullptr,
                    static_cast<int>(std::min(values.size() - first, most_per_call)), MPI_FLOAT, MPI_SUM, 0,
                    MPI_COMM_WORLD, request);
      });
    }
  }

  std::unique_ptr<Exchange> connect(std::vector<std::size_t> ranks) override {
    return std::make_unique<MpiExchange>(mpi_, messages_, quad_, std::move(ranks));
  }

  void fail(int status, const std::string& message) override { give_notice(status, 0, message); }
  void lose_device(const std::string& message) override { give_notice(1, wants_save, message); }

  void set_save_on_failure(const std::function<std::string()>& save) override {
    const std::scoped_lock lock(mpi_.mutex);
    save_ = save;
  }

 private:
  /// This bit of a notice's status asks the root to save the run.
  static constexpr int wants_save = 0x40;
  static constexpr std::size_t most_per_call = std::size_t{1} << 28U;

  [[noreturn]] void give_notice(int status, int flags, const std::string& message) {
    const std::string ranked_message = is_root() ? message : fmt::format("rank {}: {}", place_.rank, message);
    const std::string notice = static_cast<char>(status | flags) + ranked_message;
    MPI_Request request = MPI_REQUEST_NULL;
    {
      const std::scoped_lock lock(mpi_.mutex);
      send_notice(notice, 0, request);
    }
    // The watcher ends the process long before this, unless the root is gone. Saving may write a large file.
    std::this_thread::sleep_for(flags == 0 ? 30s : 600s);
    report_(ranked_message);
    std::_Exit(status);
  }

  std::vector<std::byte> gather_bytes(std::span<const std::byte> own) override {
    const auto size = static_cast<int>(own.size());
    std::vector<int> sizes(place_.size);
    mpi_.run(
        [&](MPI_Request* request) {
          MPI_Iallgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD, request);
        },
        false);
    std::vector<int> firsts(place_.size);
    std::exclusive_scan(sizes.begin(), sizes.end(), firsts.begin(), 0);
    std::vector<std::byte> all(static_cast<std::size_t>(firsts.back()) +
                               static_cast<std::size_t>(sizes.back()));
    mpi_.run([&](MPI_Request* request) {
      MPI_Iallgatherv(own.data(), size, MPI_BYTE, all.data(), sizes.data(), firsts.data(), MPI_BYTE,
                      MPI_COMM_WORLD, request);
    });
    return all;
  }

  void send_notice(const std::string& notice, std::size_t rank, MPI_Request& request) {
    MPI_Isend(notice.data(), static_cast<int>(notice.size()), MPI_CHAR, static_cast<int>(rank), 0, notices_,
              &request);
  }

  void poll_notices() {
    const std::scoped_lock lock(mpi_.mutex);
    int waiting = 0;
    MPI_Status probed;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, notices_, &waiting, &probed);
    if (waiting == 0) return;
    int size = 0;
    MPI_Get_count(&probed, MPI_CHAR, &size);
    std::string notice(static_cast<std::size_t>(size), '\0');
    MPI_Recv(notice.data(), size, MPI_CHAR, probed.MPI_SOURCE, 0, notices_, MPI_STATUS_IGNORE);
    const std::string status(1, static_cast<char>(notice[0] & ~wants_save));
    if (is_root()) {
      report_(notice.substr(1) + ((notice[0] & wants_save) != 0 && save_ ? save_() : ""));
      std::vector<MPI_Request> requests(place_.size, MPI_REQUEST_NULL);
      for (std::size_t rank = 1; rank < place_.size; ++rank) send_notice(status, rank, requests[rank]);
      for (int tries = 0, sent = 0; sent == 0 && tries < 1000; ++tries, std::this_thread::sleep_for(1ms)) {
        MPI_Testall(static_cast<int>(requests.size()), requests.data(), &sent, MPI_STATUSES_IGNORE);
      }
    }
    // Every process stops sending before any exits, or the MPI library would report each broken connection.
    std::this_thread::sleep_for(200ms);
    std::_Exit(status[0]);
  }

  FailureReporter report_;
  std::function<std::string()> save_;
  Place place_;
  Place local_place_;
  SerializedMpi mpi_;
  MPI_Comm messages_ = MPI_COMM_NULL;
  MPI_Comm notices_ = MPI_COMM_NULL;
  MPI_Datatype quad_ = MPI_DATATYPE_NULL;
  std::jthread watcher_;
};

#endif

}  // namespace

std::unique_ptr<Cluster> join_launched_cluster(const FailureReporter& report) {
  const Launch launch = find_launch();
  if (!launch.joinable || launch.processes.value_or(SIZE_MAX) <= 1) return nullptr;
#ifdef POLYGLOW_MPI
  return std::make_unique<MpiCluster>(report, launch);
#else
  // The launcher ends the others. If it does not say how many there are, only they know.
  if (!launch.processes && launch.rank == 0) return nullptr;
  if (launch.processes && launch.rank > 0) std::this_thread::sleep_for(30s);
  report("this build has no MPI; install libopenmpi-dev and build again, or start one process");
  std::_Exit(1);
#endif
}

}  // namespace polyglow
