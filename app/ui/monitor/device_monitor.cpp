#include "app/ui/monitor/device_monitor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compute/model/is_ready.hpp"

namespace polyglow {

ByOccupation MonitorState::Device::recent() const {
  const std::size_t count = std::min<std::size_t>(history.size(), 8);
  ByOccupation mean{};
  for (std::size_t sample = history.size() - count; sample < history.size(); ++sample) {
    for (std::size_t part = 0; part < mean.size(); ++part)
      mean.at(part) += history[sample].at(part) / static_cast<double>(count);
  }
  return mean;
}

void DeviceMonitor::poll(const LiveStatus& status, std::optional<double> speed_limit, double pixels) {
  std::erase_if(state_.devices, [&](const auto& entry) {
    return std::ranges::count(status.workers, entry.first, &WorkerReport::device) == 0;
  });
  for (auto& [index, device] : state_.devices) device.particles = device.bytes = 0;
  for (const WorkerReport& worker : status.workers) {
    state_.devices[worker.device].particles += worker.count;
    state_.devices[worker.device].bytes += worker.device_bytes;
  }
  // A pause keeps the last of the run on show.
  if (status.paused || status.deploying) return totals_.clear();
  if (!totals_.empty() && since_sample_.seconds() < MonitorState::sample_seconds) return;
  const bool first = totals_.empty();
  sample(status, std::exchange(since_sample_, {}).seconds());
  // These change less often than the history, so that they can be read.
  if (first || (since_timeline_.seconds() < 1 && !state_.timeline.empty())) return;
  since_timeline_ = {};
  take_timeline(status);
  state_.bottleneck = find_bottleneck(
      status, {.steps_per_second = status.steps_per_second,
               .particles = static_cast<double>(status.count),
               .pixels = pixels,
               .at_speed_limit = speed_limit && status.steps_per_second > 0.85 * *speed_limit});
}

/// Workers that share a device take turns on it, so their busy times add up.
void DeviceMonitor::sample(const LiveStatus& status, double seconds) {
  const auto before = std::exchange(totals_, {});
  std::map<std::size_t, ByOccupation> spent;
  for (const WorkerReport& worker : status.workers) {
    const ByOccupation& now = totals_[worker.activity] = worker.activity->totals();
    if (!before.contains(worker.activity)) continue;
    for (std::size_t part = 0; part < now.size(); ++part)
      spent[worker.device].at(part) += now.at(part) - before.at(worker.activity).at(part);
  }
  const auto samples = static_cast<std::size_t>(std::clamp<double>(
      std::round(seconds / MonitorState::sample_seconds), 1, MonitorState::history_length));
  for (const auto& [index, parts] : spent) {
    const auto [compute, exchange, draw, wait] = parts;
    const double busy = compute + exchange + draw;
    const double all = std::max(busy, seconds);
    std::deque<ByOccupation>& history = state_.devices[index].history;
    history.insert(history.end(), samples, {compute / all, exchange / all, draw / all, 1 - busy / all});
    while (history.size() > MonitorState::history_length) history.pop_front();
  }
}

void DeviceMonitor::take_timeline(const LiveStatus& status) {
  using Seconds = std::chrono::duration<double>;
  // It shows about six steps, and at least two frames of a display.
  const Seconds wanted(status.steps_per_second > 0 ? std::clamp(6 / status.steps_per_second, 0.035, 60.0)
                                                   : 1);
  const ActivityLog::Clock::time_point end = ActivityLog::Clock::now();
  ActivityLog::Clock::time_point start =
      end - std::chrono::duration_cast<ActivityLog::Clock::duration>(wanted);
  std::vector<std::vector<ActivityLog::Interval>> rows;
  for (const WorkerReport& worker : status.workers) {
    rows.push_back(worker.activity->since(start));
    start = std::max(start, rows.back().front().start);
  }
  if (start >= end) return;
  state_.timeline_seconds = Seconds(end - start).count();
  state_.timeline.clear();
  const auto place = [&](ActivityLog::Clock::time_point time) {
    return std::clamp(Seconds(time - start).count() / state_.timeline_seconds, 0.0, 1.0);
  };
  for (const auto& row : rows) {
    state_.timeline.emplace_back();
    for (const ActivityLog::Interval& interval : row)
      state_.timeline.back().push_back({interval.occupation, place(interval.start), place(interval.end)});
  }
}

std::string DeviceMonitor::find_bottleneck(const LiveStatus& status, RunPace pace) const {
  if (status.playing) return "These snapshots are played, so the devices only draw.";
  std::vector<DeviceLoad> loads;
  for (const auto& [index, device] : state_.devices) {
    if (device.particles > 0 && !device.history.empty()) loads.push_back({index, device.recent()});
  }
  pace.device_left_out = std::ranges::any_of(
      status.workers, [](const WorkerReport& worker) { return !worker.idle_reason.empty(); });
  pace.device_unused = !status.plan.shares.empty() && loads.size() < state_.devices.size();
  return loads.empty() ? "" : describe_bottleneck(loads, pace);
}

void DeviceMonitor::poll_sensors() {
  if (reading_.valid()) {
    if (!is_ready(reading_)) return;
    for (const auto& [index, reading] : reading_.get()) {
      if (state_.devices.contains(index)) state_.devices[index].sensors = reading;
    }
  }
  if (state_.devices.empty() || (since_sensors_ && since_sensors_->seconds() < 1)) return;
  since_sensors_.emplace();
  // Reading a sensor can wake a sleeping GPU, so devices that are not in use are left alone.
  std::vector<std::size_t> used;
  used.reserve(state_.devices.size());
  for (const auto& [index, device] : state_.devices) used.push_back(index);
  reading_ = std::async(std::launch::async, [this, used] {
    SensorReadings readings;
    for (const std::size_t index : used) {
      SensorReading& reading = readings[index] = read_nvml(devices_[index]);
      if (reading == SensorReading())
        reading = system_sensors_.try_emplace(index, devices_[index]).first->second.read(life_.seconds());
    }
    sensors_found_ =
        std::ranges::any_of(readings, [](const auto& entry) { return entry.second != SensorReading(); });
    return readings;
  });
}

}  // namespace polyglow
