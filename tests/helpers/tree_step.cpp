// Takes one step with the tree's GPU form, and prints the sum of the potentials. It leaves out the
// calibration, for which Oclgrind is too slow. With `mixed`, a sparse walk follows, and the sizes of its
// accelerations are subtracted.
//
//   tree_step plain|mixed PARTICLES replica|essential SHARE...
//
// `mixed` uses two spline softenings and extended precision.
#include <fmt/format.h>

#include <cstring>
#include <glm/geometric.hpp>

#include "app/engine/failure.hpp"
#include "compute/comm/thread_exchange.hpp"
#include "tests/support/systems.hpp"
#include "tests/support/tree_workers.hpp"

int main(int argc, char** argv) try {
  using namespace polyglow;
  if (argc < 5) throw std::runtime_error("usage: tree_step plain|mixed PARTICLES replica|essential SHARE...");
  std::vector<double> shares;
  for (const char* share : std::span(argv + 4, argv + argc)) shares.push_back(std::stod(share));
  const bool mixed = std::string_view(argv[1]) == "mixed";
  Snapshot system{unequal_cluster(std::stoul(argv[2]))};
  for (std::size_t i = 0; i < system.particles.size(); ++i)
    system.softenings.push_back(i % 8 == 0 ? 0.1 : 0.025);
  const Parameters parameters{.softening = 0.05,
                              .solver = SolverKind::tree,
                              .accuracy = 1e-2,
                              .kernel = mixed ? SofteningKernel::spline : SofteningKernel::plummer,
                              .own_softenings = mixed};
  HostState state(system.particles, {}, parameters, system.softenings);
  state.set_extended(mixed);
  Gravity gravity = gravity_in({}, parameters, system);
  gravity.extended = gravity.adaptive = mixed;
  // Large made-up forces allow wide angles, and move some particles across the borders.
  for (std::size_t row = 0; row < state.count(); ++row) {
    const float force = 30;
    std::memcpy(state.row(Column::force, row), &force, sizeof force);
  }
  ThreadExchange exchange(shares.size());
  TreeWorkers workers(state, gravity,
                      {.shares = shares,
                       .time_step = 0.05,
                       .form = KernelForm::gpu,
                       .replica = std::string_view(argv[3]) == "replica"},
                      exchange);
  // Only a second tree is sorted in buckets. That is too slow under Oclgrind for more particles.
  if (state.count() <= 100) workers.each([](TreeWorker& worker) { worker.substep(true); });
  workers.each([&](TreeWorker& worker) { mixed ? worker.substep(true) : worker.step(); });
  workers.download(state);
  double total = 0;
  for (const Force& force : state.forces()) total += force.potential;
  if (mixed) {
    workers.each([](TreeWorker& worker) { worker.substep(false); });
    workers.download(state);
    for (const Force& force : state.forces()) total -= glm::length(force.acceleration);
  }
  fmt::print("{}\n", total);
  return 0;
} catch (const std::exception&) {
  fmt::print(stderr, "{}\n", polyglow::current_failure());
  return 1;
}
