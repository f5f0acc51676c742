#include "app/ui/monitor/device_card.hpp"

#include <fmt/format.h>

#include "app/io/text/number_format.hpp"
#include "app/ui/monitor/monitor_charts.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "compute/settings/window_spelling.hpp"

namespace polyglow {
namespace {

struct Gauge {
  const char* label;
  std::string value;
};

/// Returns the memory in use, and whatever the sensors give. The memory's clock comes last.
std::vector<Gauge> gauges_of(const MonitorState::Device& load) {
  const SensorReading& sensors = load.sensors;
  std::vector<Gauge> gauges{{"Mem. used", memory_text(static_cast<double>(load.bytes))}};
  if (sensors.celsius) gauges.push_back({"Temp.", fmt::format("{:.0f} °C", *sensors.celsius)});
  if (sensors.watts) gauges.push_back({"Power", fmt::format("{:.0f} W", *sensors.watts)});
  if (sensors.core_megahertz)
    gauges.push_back({"Core clock", fmt::format("{:.2f} GHz", *sensors.core_megahertz / 1000)});
  if (sensors.memory_megahertz)
    gauges.push_back({"Mem. clock", fmt::format("{:.2f} GHz", *sensors.memory_megahertz / 1000)});
  return gauges;
}

std::string gauge_line(MonitorState::Device load) {
  load.sensors.memory_megahertz.reset();
  std::string line;
  for (const Gauge& gauge : gauges_of(load)) line += (line.empty() ? "" : " · ") + gauge.value;
  return line;
}

void draw_worker_notes(const Interface& ui, const WorkerReport& worker, bool with_route) {
  const FontScope minor = ui.use_font(Font::minor);
  const WorkerTimes& times = worker.times;
  if (worker.count > 0) {
    labelled_value("Each step",
                   fmt::format("{} compute, {} exchange", duration(times.compute), duration(times.exchange)));
    labelled_value("Each frame",
                   fmt::format("{} draw, {} readback", duration(times.draw), duration(times.readback)));
  }
  if (!worker.route || !with_route) return;
  labelled_value("OpenGL", worker.route->gl_renderer);
  labelled_value("Image path", fmt::format("{} buffer, {} layer", name_of(worker.route->buffer_path),
                                           name_of(worker.route->layer_path)));
  if (!worker.route->fallback.empty())
    faint_text("A more direct path is not used: " + worker.route->fallback + ".");
}

}  // namespace

void DeviceCard::draw(const ViewContext& context, const MonitorState::Device* load, int& workers,
                      bool has_room) {
  const bool unfolded = unfolded_.value_or(has_room && load != nullptr);
  if (draw_head(context, load, workers, unfolded)) unfolded_ = !unfolded;
  if (!unfolded) return;
  if (!device_.unusable.empty()) warning_text("It cannot be used: " + spell_for_window(device_.unusable));
  if (load != nullptr) draw_load(context.ui, *load);
  draw_workers(context, workers);
  ImGui::Separator();
}

bool DeviceCard::draw_head(const ViewContext& context, const MonitorState::Device* load, int& workers,
                           bool unfolded) const {
  Interface& ui = context.ui;
  const float em = ui.em();
  const std::string name = fmt::format("device {}", device_.index);
  const float height = folded_height(ui);
  const glm::vec2 start = cursor_place();
  const float right = start.x + room_across();
  ImGui::SetCursorScreenPos({start.x, start.y + (height - ImGui::GetFrameHeight()) / 2});
  if (bool used = workers > 0; check_box(ui, {name, "", "Use this device"}, used)) workers = used ? 1 : 0;
  const glm::vec2 corner(start.x + ImGui::GetFrameHeight() + em / 2, start.y);
  ImGui::SetCursorScreenPos({corner.x, corner.y});
  const bool clicked =
      clickable_area(ui, name + " details", {right - corner.x, height}, "Click to show or hide its details");
  const ImU32 ink = load != nullptr || ImGui::IsItemHovered() ? colours::text : colours::faint;

  float end = right - 0.9F * em;
  const glm::vec2 mark(right - 0.3F * em, corner.y + height / 2);
  const auto at = [&](float x, float y) {
    return ImVec2(mark.x + 0.25F * em * (unfolded ? -y : x), mark.y + 0.25F * em * (unfolded ? x : y));
  };
  ImGui::GetWindowDrawList()->AddTriangleFilled(at(-0.6F, -1), at(0.8F, 0), at(-0.6F, 1), colours::faint);
  const bool compact = load != nullptr && !unfolded;
  if (compact) {
    const float width = std::min(6 * em, 0.25F * (right - start.x));
    draw_history(*load, {end - width, corner.y + em / 8}, {width, height - em / 4});
    end -= width + em / 2;
  }
  float name_end = end;
  if (load != nullptr) {
    const double share =
        100 * static_cast<double>(load->particles) / static_cast<double>(context.status.count);
    name_end = text_before({end, corner.y},
                           load->particles == 0 ? "idle" : three_digits(share) + (unfolded ? "% share" : "%"),
                           load->particles == 0 ? colours::amber : colours::blue) -
               em / 2;
  }
  text_at(corner, fmt::format("{}  {}", device_.index, device_.product_name()), ink, name_end - corner.x);
  const FontScope minor = ui.use_font(Font::minor);
  const std::string about = fmt::format("{} · {} {}", memory_text(static_cast<double>(device_.memory_bytes)),
                                        device_.platform, device_.driver);
  text_at(corner + glm::vec2(0, 1.05F * em),
          !device_.unusable.empty() ? "It cannot be used"
          : compact                 ? gauge_line(*load)
                                    : about,
          device_.unusable.empty() ? colours::faint : colours::amber, end - corner.x);
  return clicked;
}

void DeviceCard::draw_load(Interface& ui, const MonitorState::Device& load) const {
  const float em = ui.em();
  const glm::vec2 corner = cursor_place();
  const glm::vec2 size(room_across(), 3.4F * em);
  clickable_area(ui, fmt::format("device {} history", device_.index), size,
                 "How it spent the last half minute of the run");
  draw_history(load, corner, size);
  draw_occupation_key(ui, load.recent());
  const float cell = std::max(std::floor(size.x / 5), 4.4F * em);
  for (bool first = true; const Gauge& gauge : gauges_of(load)) {
    if (!std::exchange(first, false)) ImGui::SameLine(0, 0);
    keep_on_line(cell);
    const glm::vec2 place = cursor_place();
    ImGui::Dummy({cell, 2.2F * em});
    text_at(place + glm::vec2(0, 1.1F * em), gauge.value, colours::text);
    const FontScope minor = ui.use_font(Font::minor);
    text_at(place + glm::vec2(0, 0.15F * em), gauge.label, colours::faint);
  }
}

void DeviceCard::draw_workers(const ViewContext& context, int& workers) {
  constexpr int most_workers_on_device = 8;
  Interface& ui = context.ui;
  const std::string name = fmt::format("device {}", device_.index);
  const std::vector<WorkerReport>& reports = context.status.workers;
  std::optional<Route> last_route;
  for (std::size_t worker = 0; worker < reports.size(); ++worker) {
    if (reports[worker].device != device_.index) continue;
    if (reports.size() > 1) {
      ImGui::PushStyleColor(ImGuiCol_Text, display_colour(worker_colour(worker)));
      row_label(ui, fmt::format("Worker {}", worker).c_str());
      ImGui::PopStyleColor();
      shares_.draw_slider(context, worker);
    }
    if (!reports[worker].idle_reason.empty())
      warning_text("It has no particles: " + reports[worker].idle_reason + ".");
    if (technical_)
      draw_worker_notes(ui, reports[worker],
                        std::exchange(last_route, reports[worker].route) != reports[worker].route);
  }
  if (ui.button(name + " fewer", "–", "One worker fewer on this device")) workers = std::max(workers - 1, 0);
  ImGui::SameLine();
  if (ui.button(name + " more", "+", "One worker more on this device"))
    workers = std::min(workers + 1, most_workers_on_device);
  ImGui::SameLine();
  faint_text(fmt::format("{} worker{}", workers, workers == 1 ? "" : "s"));
  ImGui::SameLine();
  if (ui.button(name + " technical", technical_ ? "Hide times and paths" : "Show times and paths",
                "How long each step and frame takes, and how the image reaches the window",
                ButtonKind::quiet))
    technical_ = !technical_;
  if (!last_route && technical_)
    faint_text(device_.gl_sharing ? "Its driver offers sharing with OpenGL."
                                  : "Its driver offers no sharing with OpenGL.");
}

}  // namespace polyglow
