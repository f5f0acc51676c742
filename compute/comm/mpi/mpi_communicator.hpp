#pragma once

#include "compute/comm/mpi/serialized_mpi.hpp"
#include "compute/model/ranks/communicator.hpp"

namespace polyglow {

Communicator::Place place_in(MPI_Comm group);

/// A communicator of all processes, whose messages mix with no other's. Making one is collective, and no
/// other thread may be using MPI then.
class MpiCommunicator final : public Communicator {
 public:
  explicit MpiCommunicator(SerializedMpi& mpi);

  [[nodiscard]] Place place() const override { return place_; }
  void transfer(std::span<const Outgoing> outgoing, std::span<const Incoming> incoming) override;
  std::vector<std::byte> gather_bytes(std::span<const std::byte> own) override;

 private:
  SerializedMpi& mpi_;
  MPI_Comm group_ = MPI_COMM_NULL;
  Place place_;
};

}  // namespace polyglow
