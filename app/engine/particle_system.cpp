#include "app/engine/particle_system.hpp"

namespace polyglow {

ParticleSystem::ParticleSystem(std::vector<DeviceInfo> devices, const WorkerPlan& plan,
                               const std::optional<Screen>& screen, Cluster& cluster,
                               FaultPolicy fault_policy)
    : workers_(std::move(devices), plan, screen, cluster, std::move(fault_policy)),
      publisher_(workers_),
      recovery_(*this, workers_, plan.by_default),
      inspector_(workers_, recovery_, publisher_) {}

void ParticleSystem::deploy(const WorkerPlan& plan) {
  check_memory(count(), footprint(), plan, workers_.devices(), cluster());
  recovery_.keep_devices();
  recovery_.run([&] { store(); });
  const WorkerPlan previous = workers_.plan();
  workers_.set_plan(plan);
  if (!cluster().any(plan.devices != previous.devices || plan.interop != previous.interop ||
                     plan.kernels != previous.kernels))
    return recovery_.run([&] { redistribute(); });
  try {
    start_workers();
  } catch (const std::exception&) {
    workers_.stop();
    workers_.set_plan(previous);
    recover();
    throw;
  }
}

void ParticleSystem::recover() {
  recovery_.run([&] { workers_.pool().throw_if_failed(); });
}

}  // namespace polyglow
