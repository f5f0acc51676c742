#include "app/engine/workers/worker/worker_report.hpp"

#include <algorithm>

namespace polyglow {
namespace {

/// A report without its texts, which can be sent as plain bytes.
struct Figures {
  std::size_t rank;
  std::size_t device;
  std::size_t count;
  bool draws;
  BufferPath buffer_path;
  LayerPath layer_path;
  WorkerTimes times;
  std::size_t bytes_received_per_step;
  std::size_t device_bytes;
  TimeSpent spent;
};

}  // namespace

std::vector<WorkerReport> gather_reports(const std::vector<WorkerReport>& own, Cluster& cluster) {
  std::vector<Figures> figures;
  std::string texts;
  for (const WorkerReport& report : own) {
    const Route route = report.route.value_or(Route());
    figures.push_back({cluster.place().rank, report.device, report.count, report.route.has_value(),
                       route.buffer_path, route.layer_path, report.times, report.bytes_received_per_step,
                       report.device_bytes, report.spent});
    texts += route.gl_renderer + '\0' + route.fallback + '\0';
  }
  const std::vector<char> all_texts = cluster.gather(std::vector(texts.begin(), texts.end()));
  std::size_t read = 0;
  const auto next_text = [&] {
    std::string text(&all_texts[read]);
    read += text.size() + 1;
    return text;
  };
  std::vector<WorkerReport> reports;
  for (const Figures& of : cluster.gather(figures)) {
    const Route route{next_text(), of.buffer_path, of.layer_path, next_text()};
    reports.push_back({of.device,
                       of.count,
                       of.draws ? std::optional(route) : std::nullopt,
                       of.times,
                       of.bytes_received_per_step,
                       of.device_bytes,
                       of.rank,
                       {},
                       of.spent});
  }
  const auto first_own = std::ranges::find(reports, cluster.place().rank, &WorkerReport::rank);
  for (std::size_t worker = 0; worker < own.size(); ++worker)
    first_own[static_cast<std::ptrdiff_t>(worker)].activity = own[worker].activity;
  return reports;
}

}  // namespace polyglow
