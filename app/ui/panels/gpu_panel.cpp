#include "app/ui/panels/gpu_panel.hpp"

#include <fmt/format.h>

#include <numeric>

#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/settings/window_spelling.hpp"

namespace polyglow {
namespace {

constexpr int most_workers_on_device = 8;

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

void draw_times(const WorkerTimes& times) {
  if (!ImGui::BeginTable("times", 4)) return;
  for (const char* label : {"compute", "exchange", "draw", "readback"}) {
    ImGui::TableNextColumn();
    faint_text(label);
  }
  for (const double seconds : {times.compute, times.exchange, times.draw, times.readback}) {
    ImGui::TableNextColumn();
    text(duration(seconds));
  }
  ImGui::EndTable();
}

}  // namespace

void GpuPanel::draw(const ViewContext& context, const std::function<void()>& below_devices) {
  const LiveStatus& status = context.status;
  std::vector<int> running(devices_.size());
  for (const std::size_t device : status.plan.devices) ++running[device];
  if (running != running_) wanted_ = running_ = running;

  section("Devices");
  ImGui::BeginDisabled(status.deploying);
  for (const DeviceInfo& device : devices_) draw_device(context, device);
  draw_apply(context);
  ImGui::EndDisabled();
  if (!status.notice.empty()) warning_text("Nothing was changed: " + status.notice);
  below_devices();

  section("Workers");
  ImGui::Checkbox("Colour by worker", &context.choices.colour_by_worker);
  context.ui.name_control("colour", "Show which worker owns each particle (C)");
  ImGui::SameLine();
  bool balanced = status.plan.shares.empty();
  ImGui::BeginDisabled(status.deploying);
  if (ImGui::Checkbox("Balance shares", &balanced)) {
    deploy_shares(context, balanced ? std::vector<double>() : present_shares(status));
  }
  context.ui.name_control("balance", "Move particles to the devices that finish first");
  for (std::size_t rank = 0; rank < status.workers.size(); ++rank) draw_worker(context, rank);
  ImGui::EndDisabled();
}

void GpuPanel::draw_device(const ViewContext& context, const DeviceInfo& device) {
  const std::string name = fmt::format("device {}", device.index);
  int& workers = wanted_[device.index];
  ImGui::PushID(name.c_str());
  bool used = workers > 0;
  if (ImGui::Checkbox("##used", &used)) workers = used ? 1 : 0;
  context.ui.name_control(name, "Use this device");
  ImGui::SameLine();
  ImGui::BeginGroup();
  text(fmt::format("{}: {}", device.index, device.name));
  faint_text(fmt::format("{}\n{:.1f} GiB · {}", device.platform,
                         static_cast<double>(device.memory_bytes) / 0x1p30,
                         device.gl_sharing ? "offers GL sharing" : "no GL sharing"));
  if (!device.unusable.empty()) warning_text("Unusable: " + spell_for_window(device.unusable));
  if (context.ui.button(name + " fewer", "–", "One worker fewer")) workers = std::max(workers - 1, 0);
  ImGui::SameLine();
  if (context.ui.button(name + " more", "+", "One worker more") && workers < most_workers_on_device)
    ++workers;
  ImGui::SameLine();
  text(fmt::format("{} worker{}", workers, workers == 1 ? "" : "s"));
  ImGui::EndGroup();
  ImGui::PopID();
}

void GpuPanel::draw_apply(const ViewContext& context) const {
  WorkerPlan plan = context.status.plan;
  plan.devices.clear();
  plan.shares.clear();
  for (const DeviceInfo& device : devices_) {
    plan.devices.insert(plan.devices.end(), static_cast<std::size_t>(wanted_[device.index]), device.index);
  }
  ImGui::Spacing();
  ImGui::BeginDisabled(plan.devices.empty() || wanted_ == running_);
  if (context.ui.button("apply", "Apply",
                        "Move the running simulation to these workers, and remember them")) {
    context.run.deploy(plan);
    context.choices.applied_devices = plan.devices;
  }
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (context.status.deploying) {
    text("Starting the workers…");
  } else if (plan.devices.empty()) {
    warning_text("Choose at least one device.");
  } else {
    faint_text(wanted_ == running_ ? "A change keeps the simulation's state." : "Not applied yet.");
  }
}

void GpuPanel::draw_worker(const ViewContext& context, std::size_t rank) {
  const WorkerReport& worker = context.status.workers[rank];
  ImGui::PushID(static_cast<int>(rank));
  ImGui::Spacing();
  ImGui::AlignTextToFramePadding();
  coloured_text(fmt::format("Worker {}, device {}", rank, worker.device),
                display_colour(worker_colour(rank)));
  ImGui::SameLine(9.6F * context.ui.em());
  draw_share(context, rank);
  if (!worker.idle_reason.empty()) warning_text("No particles: " + worker.idle_reason + ".");
  if (const auto& route = worker.route) {
    labelled_value("Renderer", route->gl_renderer);
    labelled_value(
        "Paths", fmt::format("{} buffer, {} layer", name_of(route->buffer_path), name_of(route->layer_path)));
    if (!route->fallback.empty()) labelled_value("Because", route->fallback);
  }
  draw_times(worker.times);
  ImGui::PopID();
}

void GpuPanel::draw_share(const ViewContext& context, std::size_t rank) {
  const LiveStatus& status = context.status;
  const std::size_t count = status.workers[rank].count;
  float percent = dragged_rank_ == rank ? dragged_percent_
                                        : 100 * static_cast<float>(count) / static_cast<float>(status.count);
  const std::string label = dragged_rank_ == rank ? "%.1f%%" : "%.1f%% · " + grouped(count);
  ImGui::BeginDisabled(status.workers.size() == 1);
  ImGui::SetNextItemWidth(-1);
  if (ImGui::SliderFloat("##share", &percent, 0, 100, label.c_str(), ImGuiSliderFlags_AlwaysClamp)) {
    dragged_rank_ = rank;
    dragged_percent_ = percent;
  }
  if (dragged_rank_ == rank && !ImGui::IsItemActive()) {
    deploy_shares(context, shares_with(status, rank, dragged_percent_ / 100));
    dragged_rank_.reset();
  }
  context.ui.name_control(fmt::format("share {}", rank),
                          "This worker's share of the particles; drag to fix it");
  ImGui::EndDisabled();
}

}  // namespace polyglow
