#include "app/io/formats/columns/metadata_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "app/io/formats/sliced_reading.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/run/digest.hpp"

namespace polyglow {
namespace {

using Runs = std::span<const MetadataColumns::Run>;

bool counts_snapshots(std::string_view name) {
  constexpr std::array words{"t",        "time",    "step",  "timestep", "snap",
                             "snapshot", "snapnum", "frame", "iteration"};
  return std::ranges::find(words, parse_column_name(name).word) != words.end();
}

/// The bits are compared, so that NaNs are equal too.
bool is_same_value(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
}

/// Describes the runs of a column over consecutive rows.
struct RunSummary {
  std::size_t runs = 0;
  MetadataColumns::Run first{};
  double last = 0;
  bool rising = true;
};

/// Collective. Describes the runs of the whole column.
RunSummary summarise_runs(Runs runs, Communicator& ranks) {
  RunSummary own;
  if (!runs.empty())
    own = {runs.size(), runs.front(), runs.back().value,
           std::ranges::is_sorted(runs, {}, &MetadataColumns::Run::value)};
  return ranks.reduce(own, [](RunSummary whole, const RunSummary& next) {
    const bool continued = is_same_value(whole.last, next.first.value);
    if (continued && whole.runs == 1) whole.first.rows += next.first.rows;
    whole.runs += next.runs - (continued ? 1 : 0);
    whole.rising = whole.rising && next.rising && whole.last <= next.first.value;
    whole.last = next.last;
    return whole;
  });
}

/// Returns the rank on which all rows with this value meet.
std::size_t rank_for_value(double value, const Communicator& ranks) {
  return mix_digest(mix_digest(0, value), 0) % ranks.place().size;
}

/// Collective.
bool has_id_at_two_times(Runs runs, const Snapshot& snapshot) {
  struct Sighting {
    std::int64_t id;
    double time;
    auto operator<=>(const Sighting&) const = default;
  };
  Communicator& ranks = snapshot.ranks();
  // This leaves each sighting once, so that no rank is sent many rows of one id.
  const auto has_two = [&](std::vector<Sighting>& seen) {
    std::ranges::sort(seen);
    seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
    return ranks.any(std::ranges::adjacent_find(seen, {}, &Sighting::id) != seen.end());
  };
  std::vector<Sighting> own;
  read_together(ranks, [&] { own.reserve(snapshot.particles.size()); });
  for (const auto& [time, rows] : runs) {
    for (std::size_t row = 0; row < rows; ++row) own.push_back({snapshot.particles[own.size()].id, time});
  }
  if (has_two(own)) return true;
  if (!snapshot.division) return false;
  std::vector<Sighting> met;
  scatter_values(
      snapshot.slice(), own.size(), [&](std::size_t i) { return own[i]; },
      [&](const Sighting& one) { return rank_for_value(std::bit_cast<double>(one.id), ranks); },
      [&](const Sighting& one) { met.push_back(one); });
  return has_two(met);
}

/// Collective. Returns the count of distinct times if the rows look like the same bodies at several times,
/// and else 1. A time column may also hold each particle's own time, such as that of its birth.
std::size_t count_times(Runs runs, const Snapshot& snapshot, const Columns& columns) {
  using Run = MetadataColumns::Run;
  Communicator& ranks = snapshot.ranks();
  if (ranks.any(std::ranges::any_of(runs, [](const Run& run) { return std::isnan(run.value); }))) return 1;
  std::map<double, std::size_t> rows_at;
  scatter_values(
      snapshot.slice(), runs.size(), [&](std::size_t i) { return runs[i]; },
      [&](const Run& run) { return rank_for_value(run.value, ranks); },
      [&](const Run& run) { rows_at[run.value] += run.rows; });
  const std::size_t times = ranks.total(rows_at.size());
  const Particles& particles = snapshot.particles;
  const auto all_ids = [&](const auto& holds) { return ranks.all(std::ranges::all_of(particles, holds)); };
  const std::int64_t first_id = ranks.roots(particles.front().id);
  const auto first = static_cast<std::int64_t>(snapshot.first());
  const bool one_id = all_ids([&](const Particle& p) { return p.id == first_id; });
  const bool numbered = all_ids([&](const Particle& p) { return p.id == first + (&p - particles.data()); });
  const bool grouped = 2 * times <= snapshot.count();
  if (!one_id && !numbered) return grouped && has_id_at_two_times(runs, snapshot) ? times : 1;
  // Names in place of ids have become row numbers, so here only the pattern of the times can decide.
  if (columns.is_given()) return 1;
  const RunSummary whole = summarise_runs(runs, ranks);
  const bool even = ranks.all(std::ranges::all_of(rows_at, [&](const auto& at) {
    return snapshot.count() % times == 0 && at.second == snapshot.count() / times;
  }));
  const bool one_body = whole.rising && even && whole.runs > 3 && (one_id || !columns[Field::id]);
  return (grouped && (whole.rising || even)) || one_body ? times : 1;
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
  if (runs.empty() || !is_same_value(runs.back().value, value + 0.0)) runs.push_back({value + 0.0});
  ++runs.back().rows;
}

void MetadataColumns::check_one_system(std::size_t index, const Snapshot& snapshot) const {
  const std::string& name = columns_.names()[places_[index]];
  if (metadata_key(name).starts_with("unit_")) {
    throw InputError(fmt::format("its column '{}' changes at row {}; give all rows the same units",
                                 printable(name),
                                 summarise_runs(runs_[index], snapshot.ranks()).first.rows + 1));
  }
  if (!counts_snapshots(name)) return;
  if (const std::size_t times = count_times(runs_[index], snapshot, columns_); times > 1) {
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
    const std::size_t runs = summarise_runs(runs_[index], loaded.snapshot.ranks()).runs;
    if (runs > 1) check_one_system(index, loaded.snapshot);
    if (runs == 1 &&
        metadata.add(columns_.names()[column], runs_[index].front().value, columns_.unit(column)))
      used.push_back(column);
  }
  apply_table_metadata(metadata, columns_, used, loaded);
}

}  // namespace polyglow
