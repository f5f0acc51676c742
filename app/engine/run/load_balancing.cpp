#include "app/engine/run/load_balancing.hpp"

namespace polyglow {
namespace {

std::vector<WorkTime> take_work_times(Deployment& workers) {
  return workers.pool().ask([](Worker& worker) { return worker.scheduler().take_work_time(); });
}

}  // namespace

void rebalance(Deployment& workers, DistributedState& state, double seconds, std::size_t steps) {
  Decomposition& decomposition = workers.decomposition();
  if (!decomposition.balances()) return;
  const std::vector<WorkTime> times = take_work_times(workers);
  if (state.step() < state.first_typical_step + steps || !decomposition.observe(times, seconds, steps))
    return;

  if (workers.pool().all([partition = decomposition.partition()](Worker& worker) {
        return worker.forces().shift_borders(partition);
      })) {
    // One step sets the borders, and the next moves the particles.
    state.first_typical_step = state.step() + 2;
    return;
  }
  state.download();
  state.load();
}

void discard_work_times(Deployment& workers) {
  if (workers.decomposition().balances()) take_work_times(workers);
}

}  // namespace polyglow
