#include "app/io/formats/columns/metadata_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

using Runs = std::span<const MetadataColumns::Run>;

bool counts_snapshots(std::string_view name) {
  constexpr std::array words{"t",        "time",    "step",  "timestep", "snap",
                             "snapshot", "snapnum", "frame", "iteration"};
  return std::ranges::find(words, parse_column_name(name).word) != words.end();
}

bool has_id_at_two_times(Runs runs, const Particles& particles) {
  std::vector<std::pair<std::int64_t, double>> seen;
  seen.reserve(particles.size());
  for (const auto& [time, rows] : runs) {
    for (std::size_t row = 0; row < rows; ++row) seen.emplace_back(particles[seen.size()].id, time);
  }
  std::ranges::sort(seen);
  return std::ranges::adjacent_find(seen, [](const auto& a, const auto& b) {
           return a.first == b.first && a.second != b.second;
         }) != seen.end();
}

/// Returns the count of distinct times if the rows look like the same bodies at several times, and else 1. A
/// time column may also hold each particle's own time, such as that of its birth.
std::size_t count_times(Runs runs, const Particles& particles, const Columns& columns) {
  if (std::ranges::any_of(runs, [](const auto& run) { return std::isnan(run.value); })) return 1;
  std::map<double, std::size_t> rows_at;
  for (const auto& [time, rows] : runs) rows_at[time] += rows;
  const auto all_ids = [&](const auto& holds) { return std::ranges::all_of(particles, holds); };
  const bool one_id = all_ids([&](const Particle& p) { return p.id == particles.front().id; });
  const bool numbered = all_ids([&](const Particle& p) { return p.id == &p - particles.data(); });
  const bool grouped = 2 * rows_at.size() <= particles.size();
  if (!one_id && !numbered) return grouped && has_id_at_two_times(runs, particles) ? rows_at.size() : 1;
  // Names in place of ids have become row numbers, so here only the pattern of the times can decide.
  if (columns.is_given()) return 1;
  const bool rising = std::ranges::is_sorted(runs, {}, &MetadataColumns::Run::value);
  const bool even =
      std::ranges::all_of(rows_at, [&](const auto& at) { return at.second == rows_at.begin()->second; });
  const bool one_body = rising && even && runs.size() > 3 && (one_id || !columns[Field::id]);
  return (grouped && (rising || even)) || one_body ? rows_at.size() : 1;
}

}  // namespace

MetadataColumns::MetadataColumns(const Columns& columns) : columns_(columns) {
  for (std::size_t column = 0; column < columns.width(); ++column) {
    const std::string& name = columns.names()[column];
    if (!columns.has_field(column) && (!metadata_key(name).empty() || counts_snapshots(name)))
      places_.push_back(column);
  }
  runs_.resize(places_.size());
}

void MetadataColumns::take(std::size_t index, double value) {
  std::vector<Run>& runs = runs_[index];
  // The bits are compared, so that NaNs are equal too.
  if (runs.empty() ||
      std::bit_cast<std::uint64_t>(runs.back().value) != std::bit_cast<std::uint64_t>(value + 0.0))
    runs.push_back({value + 0.0});
  ++runs.back().rows;
}

void MetadataColumns::check_one_system(std::size_t index, const Particles& particles) const {
  const std::string& name = columns_.names()[places_[index]];
  if (metadata_key(name).starts_with("unit_")) {
    throw InputError(fmt::format("its column '{}' changes at row {}; give all rows the same units",
                                 printable(name), runs_[index].front().rows + 1));
  }
  if (!counts_snapshots(name)) return;
  if (const std::size_t times = count_times(runs_[index], particles, columns_); times > 1) {
    throw InputError(
        fmt::format("by its column '{}' it holds the same bodies at {} times; keep the rows of one time, or "
                    "give each time "
                    "its own file and play their folder. If they are all one system, rename that column",
                    printable(name), times));
  }
}

void MetadataColumns::finish(TableMetadata metadata, Loaded& loaded) const {
  std::vector<std::size_t> used;
  for (std::size_t index = 0; index < places_.size(); ++index) {
    const std::size_t column = places_[index];
    if (runs_[index].size() > 1) check_one_system(index, loaded.snapshot.particles);
    if (runs_[index].size() == 1 &&
        metadata.add(columns_.names()[column], runs_[index].front().value, columns_.unit(column)))
      used.push_back(column);
  }
  apply_table_metadata(metadata, columns_, used, loaded);
}

}  // namespace polyglow
