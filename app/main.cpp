#include <cerrno>
#include <iostream>
#include <system_error>

#include "app/cli/commands.hpp"
#include "app/engine/failure.hpp"
#include "app/engine/workers/watchdog.hpp"
#include "app/io/formats/hdf5/hdf5_snapshot.hpp"
#include "app/io/hdf5/hdf5_trial.hpp"
#include "compute/comm/launched_cluster.hpp"
#include "compute/model/input_error.hpp"
#include "platform/subprocess.hpp"
#include "platform/system.hpp"

namespace {

void print_error(const std::string& message) {
  std::cout.flush();
  std::cerr << "polyglow: " + message + '\n';
}

/// Throws if any of standard output was lost, since the command's result has then not reached its reader.
void finish_printing() {
  if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

int fail(polyglow::Cluster& cluster, int status) {
  const std::string message = polyglow::current_failure();
  cluster.fail(status, message);
  print_error(message);
  return status;
}

int run_command_line(int argc, char** argv, polyglow::Cluster& cluster) {
  try {
    polyglow::execute(argc, argv, cluster);
    finish_printing();
    return 0;
  } catch (const polyglow::InputError&) {
    return fail(cluster, 2);
  } catch (const std::exception&) {
    return fail(cluster, 1);
  }
}

}  // namespace

int main(int argc, char** argv) {
  polyglow::prepare_process();
  // This comes before MPI: the child inherits its parent's environment, but is no rank of the job.
  if (argc == 2 && argv[1] == polyglow::hdf5_trial_argument) polyglow::run_hdf5_trial();
  const polyglow::Hdf5Trials trials(polyglow::own_program());
  const std::unique_ptr<polyglow::Cluster> launched = polyglow::join_launched_cluster(print_error);
  const int status = run_command_line(argc, argv, launched ? *launched : polyglow::single_process());
  if (polyglow::has_abandoned_workers()) {
    std::cout.flush();
    static_cast<void>(std::fflush(nullptr));
    std::_Exit(status);
  }
  return status;
}
