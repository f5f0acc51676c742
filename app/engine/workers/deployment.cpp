#include "app/engine/workers/deployment.hpp"

namespace polyglow {

Deployment::Deployment(std::vector<DeviceInfo> devices, WorkerPlan plan, const std::optional<Screen>& screen,
                       Cluster& cluster, FaultPolicy fault_policy)
    : cluster_(cluster),
      fault_policy_(std::move(fault_policy)),
      devices_(std::move(devices)),
      plan_(std::move(plan)),
      screen_(screen),
      all_draw_(!cluster.any(!screen)) {
  plan_.by_default = false;
  if (!fault_policy_.stores_kernels) programs_->stop_storing();
}

std::optional<Screen> Deployment::exchange_screen(const std::optional<Screen>& screen) {
  stop();
  std::optional<Screen> previous = screen_;
  screen_.reset();
  if (screen) screen_.emplace(*screen);
  all_draw_ = !cluster_.any(!screen);
  return previous;
}

void Deployment::start(const WorkerConfiguration& configuration) {
  stop();
  const WorkerEnvironment environment{programs_, frames(),
                                      screen_ ? std::optional(screen_->compositor) : std::nullopt, cluster_,
                                      fault_policy_};
  pool_ = std::make_unique<WorkerPool>(plan_, gather_workers(plan_, devices_, cluster_), devices_,
                                       environment, configuration);
}

void Deployment::divide(std::size_t count, const Footprint& footprint) {
  decomposition_.emplace(count, footprint, plan_, devices_, cluster_);
}

std::vector<WorkerReport> Deployment::reports() const {
  if (!pool_) return {};
  std::vector<WorkerReport> reports = gather_reports(pool_->reports(), cluster_);
  for (std::size_t worker = 0; worker < reports.size(); ++worker)
    reports[worker].idle_reason = decomposition_->idle_reason(worker);
  return reports;
}

}  // namespace polyglow
