#include <cerrno>
#include <iostream>
#include <system_error>

#include "app/cli/commands.hpp"
#include "app/engine/failure.hpp"
#include "app/engine/workers/watchdog.hpp"
#include "compute/comm/mpi_cluster.hpp"
#include "compute/model/input_error.hpp"
#include "platform/system.hpp"

namespace {

void complain(const std::string& message) {
  std::cout.flush();
  std::cerr << "polyglow: " + message + '\n';
}

/// A result that never reached its reader is a failure.
void finish_printing() {
  if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

int fail(polyglow::Cluster& cluster, int status) {
  const std::string message = polyglow::current_failure();
  cluster.fail(status, message);
  complain(message);
  return status;
}

int carry_out(int argc, char** argv, polyglow::Cluster& cluster) {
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
  const std::unique_ptr<polyglow::Cluster> launched = polyglow::join_launched_cluster(complain);
  const int status = carry_out(argc, argv, launched ? *launched : polyglow::lone_process());
  if (polyglow::has_abandoned_workers()) {
    std::cout.flush();
    static_cast<void>(std::fflush(nullptr));
    std::_Exit(status);
  }
  return status;
}
