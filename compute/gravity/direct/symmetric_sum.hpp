#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/domain/partition.hpp"
#include "compute/gravity/direct/direct_sum.hpp"

namespace polyglow {

/// Direct summation that computes each pair once, as in kernels/gravity/direct/direct_symmetric.cl. The
/// workers divide the pairs in proportion to their shares, and then send each other their parts of every
/// particle's total. It gives no potentials. The device outlives it.
class SymmetricSum {
 public:
  struct Request {
    const cl::Buffer& sources;  ///< Every particle's position and mass.
    const DirectSum::Details& details;
    const cl::Buffer& last_forces;  ///< Every particle's last force, which sets the unit of its total.
    const Partition& shares;
    const cl::Buffer& forces;  ///< It receives a row for each of this worker's particles.
    /// These receive the rows and the places of the particles whose forces must be found in another way.
    const cl::Buffer& left_rows;
    const cl::Buffer& left_places;
  };

  SymmetricSum(const Device& device, const Gravity& gravity);

  /// Whether it should serve a run of that many particles, which all have mass.
  static bool suits(std::size_t count, const Parameters& parameters);

  /// Collective, even if it is abandoned. Returns how many particles it left out, or nothing if abandoned.
  std::optional<std::size_t> evaluate(const Request& request, DeviceExchange& exchange,
                                      LaunchScheduler& scheduler);

  /// The device memory that it takes, in bytes, with the buffers of the exchange.
  static std::size_t scratch_bytes(std::size_t count, std::size_t own_count);

 private:
  bool sum_pairs(const Request& request, Share own, LaunchScheduler& scheduler);
  const cl::Buffer* exchange_totals(bool active, const Partition& shares, DeviceExchange& exchange);

  const Device& device_;
  Gravity gravity_;
  cl::Program program_;
  cl::Kernel sum_pairs_;
  cl::Kernel pack_totals_;
  cl::Kernel finish_pairs_;
  GrowingBuffer sums_;
  cl::Buffer left_count_;
  LaunchPacer pacer_;
};

}  // namespace polyglow
