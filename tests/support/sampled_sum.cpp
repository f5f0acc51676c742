#include "tests/support/sampled_sum.hpp"

#include "compute/gravity/direct/direct_sum.hpp"
#include "tests/support/launch_tally.hpp"

namespace polyglow {

std::vector<Force> sampled_sum(const Particles& particles, const Parameters& parameters,
                               std::span<const std::size_t> rows, KernelForm form) {
  ProgramCache programs;
  const Device device(list_devices().front(), programs);
  const Units units = choose_units({particles}, parameters.gravitational_constant, parameters.softening);
  HostState state(particles, units, parameters);
  const Shard held(device, state, Share{0, state.count()});
  const std::size_t bytes = row_bytes(Column::force, parameters.precision);
  device.copy(held[Column::position], held.next_positions(), state.count() * bytes);
  const cl::Buffer targets = device.upload(std::vector<cl_uint>(rows.begin(), rows.end()));
  LaunchTally scheduler(1);
  DirectSum(device, gravity_in(units, parameters), form)
      .evaluate({held.next_positions(), state.count(), targets, rows.size(), held.next_forces(), true},
                scheduler);
  const auto sums = device.read_all<std::byte>(held.next_forces(), rows.size() * bytes);
  for (std::size_t k = 0; k < rows.size(); ++k)
    std::copy_n(&sums[k * bytes], bytes, state.row(Column::force, rows[k]));
  return state.forces();
}

}  // namespace polyglow
