#include "compute/comm/launched_cluster.hpp"

#include <cstdlib>
#include <thread>

#include "compute/comm/mpi/mpi_cluster.hpp"

namespace polyglow {

std::unique_ptr<Cluster> join_launched_cluster(const FailureReporter& report) {
  const Launch launch = find_launch();
  if (!launch.joinable || launch.processes.value_or(SIZE_MAX) <= 1) return nullptr;
#ifdef POLYGLOW_MPI
  return join_mpi_cluster(report, launch);
#else
  // The launcher ends the others. If it does not say how many there are, only they know.
  if (!launch.processes && launch.rank == 0) return nullptr;
  if (launch.processes && launch.rank > 0) std::this_thread::sleep_for(std::chrono::seconds(30));
  report("this build has no MPI; install libopenmpi-dev and build again, or start one process");
  std::_Exit(1);
#endif
}

}  // namespace polyglow
