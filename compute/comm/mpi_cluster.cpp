#include "compute/comm/mpi_cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <numeric>
#include <thread>

#ifdef POLYGLOW_MPI
#include <mpi.h>
#endif

#include "compute/comm/launcher.hpp"

namespace polyglow {
namespace {

using namespace std::chrono_literals;

#ifdef POLYGLOW_MPI

/// Threads take turns at MPI, and none waits inside it.
struct Line {
  std::mutex mutex;

  bool complete(std::span<MPI_Request> requests) {
    const std::scoped_lock lock(mutex);
    int done = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  }

  /// Starts one operation, and waits for it.
  void carry_out(const std::function<void(MPI_Request*)>& start) {
    MPI_Request request = MPI_REQUEST_NULL;
    {
      const std::scoped_lock lock(mutex);
      start(&request);
    }
    while (!complete({&request, 1})) pause();
  }

  static void pause() { std::this_thread::sleep_for(10us); }
};

class MpiExchange final : public Exchange {
 public:
  MpiExchange(Line& line, MPI_Comm channel, MPI_Datatype quad, std::vector<std::size_t> ranks)
      : line_(line), channel_(channel), quad_(quad), ranks_(std::move(ranks)), requests_(ranks_.size()) {}

  void start(std::size_t worker, std::span<const Message> outgoing,
             std::span<const Message> incoming) override {
    std::vector<MPI_Request>& requests = requests_[worker];
    requests.clear();
    const std::scoped_lock lock(line_.mutex);
    for (const auto& [peer, bytes] : incoming) {
      MPI_Irecv(bytes.data(), static_cast<int>(bytes.size() / 16), quad_, static_cast<int>(ranks_[peer]),
                tag(peer, worker), channel_, &requests.emplace_back());
    }
    for (const auto& [peer, bytes] : outgoing) {
      MPI_Isend(bytes.data(), static_cast<int>(bytes.size() / 16), quad_, static_cast<int>(ranks_[peer]),
                tag(worker, peer), channel_, &requests.emplace_back());
    }
  }

  bool advance(std::size_t worker) override {
    if (line_.complete(requests_[worker])) return true;
    if (cancelled_) throw ExchangeCancelled();
    return false;
  }

  void pause(std::size_t /*worker*/) override { Line::pause(); }
  void cancel() override { cancelled_ = true; }

 private:
  /// From the two workers' places in their processes. Every MPI has tags for 128 workers a process.
  [[nodiscard]] int tag(std::size_t from, std::size_t to) const {
    const auto place = [&](std::size_t worker) {
      return static_cast<int>(worker) -
             static_cast<int>(std::lower_bound(ranks_.begin(), ranks_.end(), ranks_[worker]) -
                              ranks_.begin());
    };
    return 128 * place(from) + place(to);
  }

  Line& line_;
  MPI_Comm channel_;
  MPI_Datatype quad_;
  std::vector<std::size_t> ranks_;
  std::vector<std::vector<MPI_Request>> requests_;  ///< By worker.
  std::atomic<bool> cancelled_ = false;
};

Cluster::Place place_in(MPI_Comm group) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &size);
  return {static_cast<std::size_t>(rank), static_cast<std::size_t>(size)};
}

/// A process that fails sends the leader a notice: its exit status as one character, and its message. A
/// thread of the leader's passes the first one on to all. So nobody need reach a collective to learn of it.
class MpiCluster final : public Cluster {
 public:
  MpiCluster(Complaint complain, const Launch& launch) : complain_(std::move(complain)) {
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    place_ = place_in(MPI_COMM_WORLD);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    local_place_ = place_in(machine);
    MPI_Comm_free(&machine);
    MPI_Comm_dup(MPI_COMM_WORLD, &letters_);
    MPI_Comm_dup(MPI_COMM_WORLD, &notices_);
    MPI_Type_contiguous(16, MPI_BYTE, &quad_);
    MPI_Type_commit(&quad_);
    watcher_ = std::jthread([this](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(20ms)) heed_notice();
    });
    if (place_.size == 1 && (launch.processes || launch.rank > 0))
      fail(1, "the launcher is of another MPI than this build; use the mpirun of the same one");
    if (threading < MPI_THREAD_SERIALIZED)
      fail(1, "this MPI library does not allow threads; use one with MPI_THREAD_SERIALIZED");
  }

  ~MpiCluster() override {
    line_.carry_out([](MPI_Request* request) { MPI_Ibarrier(MPI_COMM_WORLD, request); });
    watcher_ = {};
    MPI_Finalize();
  }

  [[nodiscard]] Place place() const override { return place_; }
  [[nodiscard]] Place local_place() const override { return local_place_; }

  void broadcast(std::span<std::byte> bytes, std::size_t from) override {
    for (std::size_t first = 0; first < bytes.size(); first += longest) {
      line_.carry_out([&](MPI_Request* request) {
        MPI_Ibcast(&bytes[first], static_cast<int>(std::min(bytes.size() - first, longest)), MPI_BYTE,
                   static_cast<int>(from), MPI_COMM_WORLD, request);
      });
    }
  }

  void sum(std::span<float> values) override {
    for (std::size_t first = 0; first < values.size(); first += longest) {
      line_.carry_out([&](MPI_Request* request) {
        MPI_Ireduce(leads() ? MPI_IN_PLACE : &values[first], leads() ? &values[first] : nullptr,
                    static_cast<int>(std::min(values.size() - first, longest)), MPI_FLOAT, MPI_SUM, 0,
                    MPI_COMM_WORLD, request);
      });
    }
  }

  std::unique_ptr<Exchange> connect(std::vector<std::size_t> ranks) override {
    return std::make_unique<MpiExchange>(line_, letters_, quad_, std::move(ranks));
  }

  void fail(int status, const std::string& message) override { give_notice(status, 0, message); }
  void lose_device(const std::string& message) override { give_notice(1, wants_rescue, message); }

  void set_rescue(const std::function<std::string()>& rescue) override {
    const std::scoped_lock lock(line_.mutex);
    rescue_ = rescue;
  }

 private:
  static constexpr int wants_rescue = 0x40;  ///< A bit of a notice's status.
  static constexpr std::size_t longest = std::size_t{1} << 28U;

  [[noreturn]] void give_notice(int status, int flags, const std::string& message) {
    const std::string signed_message = leads() ? message : fmt::format("rank {}: {}", place_.rank, message);
    const std::string notice = static_cast<char>(status | flags) + signed_message;
    MPI_Request request = MPI_REQUEST_NULL;
    {
      const std::scoped_lock lock(line_.mutex);
      send_notice(notice, 0, request);
    }
    // The watcher ends the process long before this, unless the leader is gone. A rescue writes a large file.
    std::this_thread::sleep_for(flags == 0 ? 30s : 600s);
    complain_(signed_message);
    std::_Exit(status);
  }

  std::vector<std::byte> gather_bytes(std::span<const std::byte> own) override {
    const auto size = static_cast<int>(own.size());
    std::vector<int> sizes(place_.size);
    line_.carry_out([&](MPI_Request* request) {
      MPI_Iallgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD, request);
    });
    std::vector<int> firsts(place_.size);
    std::exclusive_scan(sizes.begin(), sizes.end(), firsts.begin(), 0);
    std::vector<std::byte> all(static_cast<std::size_t>(firsts.back()) +
                               static_cast<std::size_t>(sizes.back()));
    line_.carry_out([&](MPI_Request* request) {
      MPI_Iallgatherv(own.data(), size, MPI_BYTE, all.data(), sizes.data(), firsts.data(), MPI_BYTE,
                      MPI_COMM_WORLD, request);
    });
    return all;
  }

  void send_notice(const std::string& notice, std::size_t rank, MPI_Request& request) {
    MPI_Isend(notice.data(), static_cast<int>(notice.size()), MPI_CHAR, static_cast<int>(rank), 0, notices_,
              &request);
  }

  void heed_notice() {
    const std::scoped_lock lock(line_.mutex);
    int waiting = 0;
    MPI_Status envelope;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, notices_, &waiting, &envelope);
    if (waiting == 0) return;
    int size = 0;
    MPI_Get_count(&envelope, MPI_CHAR, &size);
    std::string notice(static_cast<std::size_t>(size), '\0');
    MPI_Recv(notice.data(), size, MPI_CHAR, envelope.MPI_SOURCE, 0, notices_, MPI_STATUS_IGNORE);
    const std::string status(1, static_cast<char>(notice[0] & ~wants_rescue));
    if (leads()) {
      complain_(notice.substr(1) + ((notice[0] & wants_rescue) != 0 && rescue_ ? rescue_() : ""));
      std::vector<MPI_Request> requests(place_.size, MPI_REQUEST_NULL);
      for (std::size_t rank = 1; rank < place_.size; ++rank) send_notice(status, rank, requests[rank]);
      for (int tries = 0, sent = 0; sent == 0 && tries < 1000; ++tries, std::this_thread::sleep_for(1ms)) {
        MPI_Testall(static_cast<int>(requests.size()), requests.data(), &sent, MPI_STATUSES_IGNORE);
      }
    }
    // All fall silent before any leaves, or the library would report each broken connection.
    std::this_thread::sleep_for(200ms);
    std::_Exit(status[0]);
  }

  Complaint complain_;
  std::function<std::string()> rescue_;
  Place place_;
  Place local_place_;
  Line line_;
  MPI_Comm letters_ = MPI_COMM_NULL;
  MPI_Comm notices_ = MPI_COMM_NULL;
  MPI_Datatype quad_ = MPI_DATATYPE_NULL;
  std::jthread watcher_;
};

#endif

}  // namespace

std::unique_ptr<Cluster> join_launched_cluster(const Complaint& complain) {
  const Launch launch = find_launch();
  if (!launch.joinable || launch.processes.value_or(SIZE_MAX) <= 1) return nullptr;
#ifdef POLYGLOW_MPI
  return std::make_unique<MpiCluster>(complain, launch);
#else
  // The launcher ends the others. If it does not say how many there are, only they know.
  if (!launch.processes && launch.rank == 0) return nullptr;
  if (launch.processes && launch.rank > 0) std::this_thread::sleep_for(30s);
  complain("this build has no MPI; install libopenmpi-dev and build again, or start one process");
  std::_Exit(1);
#endif
}

}  // namespace polyglow
