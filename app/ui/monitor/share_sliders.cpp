#include "app/ui/monitor/share_sliders.hpp"

#include <fmt/format.h>

#include "app/io/text/number_format.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace polyglow {
namespace {

std::vector<double> present_shares(const LiveStatus& status) {
  std::vector<double> shares;
  shares.reserve(status.workers.size());
  for (const WorkerReport& worker : status.workers) shares.push_back(static_cast<double>(worker.count));
  return shares;
}

/// Returns shares in which one worker gets `fraction`, and the others divide the rest in their present
/// proportions.
std::vector<double> shares_with(const LiveStatus& status, std::size_t rank, double fraction) {
  std::vector<double> shares = present_shares(status);
  const double others = static_cast<double>(status.count) - shares[rank];
  for (double& share : shares) {
    share = (1 - fraction) * (others > 0 ? share / others : 1 / static_cast<double>(shares.size() - 1));
  }
  shares[rank] = fraction;
  return shares;
}

void deploy_shares(const ViewContext& context, std::vector<double> shares) {
  WorkerPlan plan = context.status.plan;
  plan.shares = std::move(shares);
  context.run.deploy(std::move(plan));
}

}  // namespace

void ShareSliders::draw_slider(const ViewContext& context, std::size_t worker) {
  const LiveStatus& status = context.status;
  const std::size_t count = status.workers[worker].count;
  double percent = dragged_ == worker ? dragged_percent_
                                      : 100 * static_cast<double>(count) / static_cast<double>(status.count);
  const std::string label = dragged_ == worker ? "%.1f%%" : "%.1f%% · " + grouped(count);
  if (bare_slider(
          context.ui,
          {fmt::format("share {}", worker), "", "This worker's share of the particles; drag to fix it"},
          percent, {0, 100}, label.c_str())) {
    dragged_ = worker;
    dragged_percent_ = percent;
  }
  if (dragged_ != worker || ImGui::IsMouseDown(0) || ImGui::GetIO().WantTextInput) return;
  deploy_shares(context, shares_with(status, worker, dragged_percent_ / 100));
  dragged_.reset();
}

void ShareSliders::draw_balancing(const ViewContext& context) {
  bool balanced = context.status.plan.shares.empty();
  if (check_box(context.ui, {"balance", "Balance shares", "Move particles to the devices that finish first"},
                balanced))
    deploy_shares(context, balanced ? std::vector<double>() : present_shares(context.status));
}

}  // namespace polyglow
