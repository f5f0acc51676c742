#include "compute/comm/mpi/mpi_communicator.hpp"

#include <climits>
#include <numeric>
#include <stdexcept>

namespace polyglow {

Communicator::Place place_in(MPI_Comm group) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &size);
  return {static_cast<std::size_t>(rank), static_cast<std::size_t>(size)};
}

MpiCommunicator::MpiCommunicator(SerializedMpi& mpi) : mpi_(mpi), place_(place_in(MPI_COMM_WORLD)) {
  MPI_Comm_dup(MPI_COMM_WORLD, &group_);
}

void MpiCommunicator::transfer(std::span<const Outgoing> outgoing, std::span<const Incoming> incoming) {
  std::vector<MPI_Request> requests;
  bool bulky = false;
  const auto start = [&](auto operation, auto bytes, std::size_t peer) {
    bulky = bulky || bytes.size() > 4096;
    const std::scoped_lock lock(mpi_.mutex);
    for (std::size_t first = 0; first < bytes.size(); first += most_per_mpi_call) {
      operation(&bytes[first], static_cast<int>(std::min(bytes.size() - first, most_per_mpi_call)), MPI_BYTE,
                static_cast<int>(peer), 0, group_, &requests.emplace_back());
    }
  };
  for (const auto& [from, room] : incoming) start(MPI_Irecv, room, from);
  for (const auto& [to, bytes] : outgoing) start(MPI_Isend, bytes, to);
  mpi_.wait(requests, bulky);
}

std::vector<std::byte> MpiCommunicator::gather_bytes(std::span<const std::byte> own) {
  const std::uint64_t size = own.size();
  std::vector<std::uint64_t> wide_sizes(place_.size);
  mpi_.run(
      [&](MPI_Request* request) {
        MPI_Iallgather(&size, 1, MPI_UINT64_T, wide_sizes.data(), 1, MPI_UINT64_T, group_, request);
      },
      false);
  std::vector<std::byte> all(std::accumulate(wide_sizes.begin(), wide_sizes.end(), std::uint64_t{0}));
  if (all.size() > INT_MAX) throw std::length_error("the ranks have too much to gather");
  const std::vector<int> sizes(wide_sizes.begin(), wide_sizes.end());
  std::vector<int> firsts(place_.size);
  std::exclusive_scan(sizes.begin(), sizes.end(), firsts.begin(), 0);
  mpi_.run([&](MPI_Request* request) {
    MPI_Iallgatherv(own.data(), static_cast<int>(size), MPI_BYTE, all.data(), sizes.data(), firsts.data(),
                    MPI_BYTE, group_, request);
  });
  return all;
}

}  // namespace polyglow
