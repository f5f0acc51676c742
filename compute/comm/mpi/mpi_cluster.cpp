#include "compute/comm/mpi/mpi_cluster.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "compute/comm/mpi/mpi_communicator.hpp"
#include "compute/comm/mpi/mpi_exchange.hpp"

namespace polyglow {
namespace {

using namespace std::chrono_literals;

int initialise_mpi() {
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
  return threading;
}

/// A process that fails sends the root a notice: its exit status as one character, and its message. A thread
/// of the root passes the first notice on to all. So no process need reach a collective to learn of a
/// failure.
class MpiCluster final : public Cluster {
 public:
  MpiCluster(FailureReporter report, const Launch& launch) : report_(std::move(report)) {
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
    if (place().size == 1 && (launch.processes || launch.rank > 0))
      fail(1, "the launcher is of another MPI than this build; use the mpirun of the same one");
    if (threading_ < MPI_THREAD_SERIALIZED)
      fail(1, "this MPI library does not allow threads; use one with MPI_THREAD_SERIALIZED");
  }

  ~MpiCluster() override {
    mpi_.run([](MPI_Request* request) { MPI_Ibarrier(MPI_COMM_WORLD, request); }, false);
    watcher_ = {};
    MPI_Finalize();
  }

  [[nodiscard]] Place place() const override { return driving_.place(); }
  [[nodiscard]] Place local_place() const override { return local_place_; }
  Communicator& background() override { return background_; }

  void transfer(std::span<const Outgoing> outgoing, std::span<const Incoming> incoming) override {
    driving_.transfer(outgoing, incoming);
  }
  std::vector<std::byte> gather_bytes(std::span<const std::byte> own) override {
    return driving_.gather_bytes(own);
  }

  void sum(std::span<float> values) override {
    for (std::size_t first = 0; first < values.size(); first += most_per_mpi_call) {
      mpi_.run([&](MPI_Request* request) {
        MPI_Ireduce(is_root() ? MPI_IN_PLACE : &values[first], is_root() ? &values[first] : nullptr,
                    static_cast<int>(std::min(values.size() - first, most_per_mpi_call)), MPI_FLOAT, MPI_SUM,
                    0, MPI_COMM_WORLD, request);
      });
    }
  }

  std::unique_ptr<Exchange> connect(std::vector<std::size_t> ranks) override {
    return std::make_unique<MpiExchange>(mpi_, messages_, quad_, std::move(ranks));
  }

  void fail(int status, const std::string& message) override { give_notice(status, 0, message); }
  void lose_device(const std::string& message) override { give_notice(1, wants_save, message); }

  void set_save_on_failure(const Save& save) override {
    const std::scoped_lock lock(save_mutex_);
    save_ = save;
  }

 private:
  /// This bit of a notice's status asks the ranks to save the run.
  static constexpr int wants_save = 0x40;

  [[noreturn]] void give_notice(int status, int flags, const std::string& message) {
    const std::string ranked_message =
        is_root() ? message : fmt::format("rank {}: {}", place().rank, message);
    const std::string notice = static_cast<char>(status | flags) + ranked_message;
    MPI_Request request = MPI_REQUEST_NULL;
    send_notice(notice, 0, request);
    // The watcher ends the process long before this, unless the root is gone. Saving may write a large file.
    std::this_thread::sleep_for(30s);
    for (int seconds = 0; saving_ && seconds < 3600; ++seconds) std::this_thread::sleep_for(1s);
    report_(ranked_message);
    std::_Exit(status);
  }

  void send_notice(const std::string& notice, std::size_t rank, MPI_Request& request) {
    const std::scoped_lock lock(mpi_.mutex);
    MPI_Isend(notice.data(), static_cast<int>(notice.size()), MPI_CHAR, static_cast<int>(rank), 0, notices_,
              &request);
  }

  /// Returns an empty text if none has come.
  std::string receive_notice() {
    const std::scoped_lock lock(mpi_.mutex);
    int waiting = 0;
    MPI_Status probed;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, notices_, &waiting, &probed);
    if (waiting == 0) return {};
    int size = 0;
    MPI_Get_count(&probed, MPI_CHAR, &size);
    std::string notice(static_cast<std::size_t>(size), '\0');
    MPI_Recv(notice.data(), size, MPI_CHAR, probed.MPI_SOURCE, 0, notices_, MPI_STATUS_IGNORE);
    return notice;
  }

  void tell_others(char status) {
    const std::string notice(1, status);
    std::vector<MPI_Request> requests(place().size, MPI_REQUEST_NULL);
    for (std::size_t rank = 1; rank < place().size; ++rank) send_notice(notice, rank, requests[rank]);
    for (int tries = 0; !mpi_.complete(requests) && tries < 1000; ++tries) std::this_thread::sleep_for(1ms);
  }

  /// The root's watcher has all watchers save the run, if the notice asks for that, and then ends them.
  void poll_notices() {
    const std::string notice = receive_notice();
    if (notice.empty()) return;
    const auto status = static_cast<char>(notice[0] & ~wants_save);
    std::string saved;
    if (status != notice[0]) {
      saving_ = true;
      if (is_root()) tell_others(notice[0]);
      const std::scoped_lock lock(save_mutex_);
      if (rescue_.all(save_ != nullptr)) saved = save_(rescue_);
      if (!is_root()) return;
    }
    if (is_root()) {
      report_(notice.substr(1) + saved);
      tell_others(status);
    }
    // Every process stops sending before any exits, or the MPI library would report each broken connection.
    const std::scoped_lock lock(mpi_.mutex);
    std::this_thread::sleep_for(200ms);
    std::_Exit(status);
  }

  FailureReporter report_;
  std::mutex save_mutex_;
  Save save_;
  std::atomic<bool> saving_ = false;
  int threading_ = initialise_mpi();
  SerializedMpi mpi_;
  MpiCommunicator driving_{mpi_};
  MpiCommunicator background_{mpi_};
  MpiCommunicator rescue_{mpi_};
  Place local_place_;
  MPI_Comm messages_ = MPI_COMM_NULL;
  MPI_Comm notices_ = MPI_COMM_NULL;
  MPI_Datatype quad_ = MPI_DATATYPE_NULL;
  std::jthread watcher_;
};

}  // namespace

std::unique_ptr<Cluster> join_mpi_cluster(FailureReporter report, const Launch& launch) {
  return std::make_unique<MpiCluster>(std::move(report), launch);
}

}  // namespace polyglow
