#include "app/bench/results/results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

/// Returns the workers' devices, without those that are `alike` an earlier one.
template <typename Alike>
std::vector<std::size_t> distinct(std::span<const std::size_t> workers, const Alike& alike) {
  std::vector<std::size_t> found;
  for (const std::size_t device : workers) {
    if (std::none_of(found.begin(), found.end(), [&](std::size_t other) { return alike(device, other); }))
      found.push_back(device);
  }
  return found;
}

std::vector<std::size_t> hardware_in(std::span<const std::size_t> workers,
                                     std::span<const DeviceInfo> devices) {
  return distinct(
      workers, [&](std::size_t a, std::size_t b) { return a == b || same_hardware(devices[a], devices[b]); });
}

}  // namespace

std::vector<Lineup> lineups_of(std::span<const std::size_t> workers, std::span<const DeviceInfo> devices) {
  std::vector<Lineup> lineups;
  for (const std::size_t device : distinct(workers, std::equal_to<>()))
    lineups.push_back({Lineup::Kind::alone, {device}});
  const std::size_t hardware = hardware_in(workers, devices).size();
  if (workers.size() > 1) {
    lineups.push_back({hardware == workers.size() ? Lineup::Kind::together : Lineup::Kind::shared_device,
                       {workers.begin(), workers.end()},
                       hardware});
  }
  return lineups;
}

double CaseResult::rate(double fraction) const {
  return quantile(rates, fraction);
}

double CaseResult::kept() const {
  const auto fifth = static_cast<std::ptrdiff_t>(divide_up(rates.size(), 5));
  return quantile({rates.end() - fifth, rates.end()}, 0.5) /
         quantile({rates.begin(), rates.begin() + fifth}, 0.5);
}

std::string CaseResult::file_name() const {
  if (lineup.kind == Lineup::Kind::alone)
    return fmt::format("{}-device{}", bench_case.name, lineup.devices.front());
  return fmt::format("{}-{}", bench_case.name,
                     lineup.kind == Lineup::Kind::together ? "together" : "shared-device");
}

Peak BenchResults::peak_of(const Lineup& lineup) const {
  Peak sum;
  for (const std::size_t hardware : hardware_in(lineup.devices, devices)) {
    // If two drivers offer one processor, the better of their peaks counts.
    Peak best;
    for (const std::size_t device : lineup.devices) {
      if (device != hardware && !same_hardware(devices[device], devices[hardware])) continue;
      best = {std::max(best.flops, peaks.at(device).flops),
              std::max(best.bytes_per_second, peaks.at(device).bytes_per_second)};
    }
    sum = {sum.flops + best.flops, sum.bytes_per_second + best.bytes_per_second};
  }
  return sum;
}

}  // namespace polyglow
