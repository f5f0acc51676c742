#include <csignal>
#include <iostream>

#include "app/cli/commands.hpp"
#include "app/engine/failure.hpp"
#include "compute/domain/mpi_cluster.hpp"
#include "compute/model/input_error.hpp"

namespace {

void complain(const std::string& message) {
  std::cout.flush();
  std::cerr << "polyglow: " + message + '\n';
}

int fail(polyglow::Cluster& cluster, int status) {
  const std::string message = polyglow::current_failure();
  cluster.fail(status, message);
  complain(message);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  // A limit on the size of files is then an error like a full disk, and does not end the run.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  const std::unique_ptr<polyglow::Cluster> launched = polyglow::join_launched_cluster(complain);
  polyglow::Cluster& cluster = launched ? *launched : polyglow::lone_process();
  try {
    polyglow::execute(argc, argv, cluster);
    return 0;
  } catch (const polyglow::InputError&) {
    return fail(cluster, 2);
  } catch (const std::exception&) {
    return fail(cluster, 1);
  }
}
