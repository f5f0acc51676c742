#include "app/engine/playback/series_reader.hpp"

namespace polyglow {
namespace {

constexpr std::size_t intervals_ahead = 2;

}  // namespace

SeriesReader::SeriesReader(Series series, std::shared_ptr<const PreparedSnapshot> first)
    : series_(std::move(series)),
      units_(first->state.units()),
      counts_time_(first->snapshot.time == 0),
      snapshots_{{0, {std::move(first), nullptr}}},
      thread_([this](const std::stop_token& stop) { prefetch(stop); }) {}

std::shared_ptr<const SnapshotInterval> SeriesReader::interval(std::size_t index,
                                                               const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  wanted_ = index;
  changed_.notify_all();
  if (!changed_.wait(lock, stop, [&] { return intervals_.contains(index); })) return nullptr;
  if (intervals_[index].failure) std::rethrow_exception(intervals_[index].failure);
  return intervals_[index].value;
}

std::optional<std::size_t> SeriesReader::first_missing() const {
  for (std::size_t index = wanted_; index <= wanted_ + intervals_ahead && index < series_.size; ++index) {
    if (!intervals_.contains(index)) return index;
  }
  return std::nullopt;
}

void SeriesReader::prefetch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return first_missing().has_value(); }) && !stop.stop_requested()) {
    const std::size_t index = *first_missing();
    const auto stale = [&](const auto& entry) {
      return entry.first + 1 < wanted_ || entry.first > wanted_ + intervals_ahead + 1;
    };
    std::erase_if(intervals_, stale);
    std::erase_if(snapshots_, stale);
    lock.unlock();
    Outcome<SnapshotInterval> outcome = prepare(index);
    lock.lock();
    intervals_[index] = std::move(outcome);
    changed_.notify_all();
  }
}

const SeriesReader::Outcome<PreparedSnapshot>& SeriesReader::snapshot(std::size_t index) {
  const auto [entry, fresh] = snapshots_.try_emplace(index);
  try {
    if (fresh)
      entry->second.value =
          std::make_shared<const PreparedSnapshot>(series_.read(index), units_, counts_time_ ? index : 0);
  } catch (const std::exception&) {
    entry->second.failure = std::current_exception();
  }
  return entry->second;
}

SeriesReader::Outcome<SnapshotInterval> SeriesReader::prepare(std::size_t index) try {
  const Outcome<PreparedSnapshot>& start = snapshot(index);
  if (start.failure) return {nullptr, start.failure};
  const Outcome<PreparedSnapshot>& next = snapshot(std::min(index + 1, series_.size - 1));
  return {std::make_shared<const SnapshotInterval>(start.value, next.value ? *next.value : *start.value),
          nullptr};
} catch (const std::bad_alloc&) {
  return {nullptr, std::current_exception()};
}

}  // namespace polyglow
