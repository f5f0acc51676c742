#include "app/engine/playback/series_player.hpp"

namespace polyglow {
namespace {

constexpr std::size_t intervals_ahead = 2;

}  // namespace

SeriesPlayer::SeriesPlayer(Series series, const Units& units)
    : series_(std::move(series)),
      units_(units),
      thread_([this](const std::stop_token& stop) { prefetch(stop); }) {}

std::shared_ptr<const SnapshotInterval> SeriesPlayer::interval(std::size_t index,
                                                               const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  wanted_ = index;
  changed_.notify_all();
  if (!changed_.wait(lock, stop, [&] { return intervals_.contains(index); })) return nullptr;
  if (intervals_[index].failure) std::rethrow_exception(intervals_[index].failure);
  return intervals_[index].value;
}

std::optional<std::size_t> SeriesPlayer::first_missing() const {
  for (std::size_t index = wanted_; index <= wanted_ + intervals_ahead && index < series_.size; ++index) {
    if (!intervals_.contains(index)) return index;
  }
  return std::nullopt;
}

void SeriesPlayer::prefetch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return first_missing().has_value(); }) && !stop.stop_requested()) {
    const std::size_t index = *first_missing();
    const auto stale = [&](const auto& entry) {
      return entry.first + 1 < wanted_ || entry.first > wanted_ + intervals_ahead + 1;
    };
    std::erase_if(intervals_, stale);
    std::erase_if(stills_, stale);
    lock.unlock();
    Outcome<SnapshotInterval> outcome = prepare(index);
    lock.lock();
    intervals_[index] = std::move(outcome);
    changed_.notify_all();
  }
}

const SeriesPlayer::Outcome<PreparedSnapshot>& SeriesPlayer::still(std::size_t index) {
  const auto [entry, fresh] = stills_.try_emplace(index);
  try {
    if (fresh)
      entry->second.value =
          std::make_shared<const PreparedSnapshot>(series_.read(index), units_, counts_time_ ? index : 0);
    if (fresh && index == 0) counts_time_ = entry->second.value->snapshot.time == 0;
  } catch (const std::exception&) {
    entry->second.failure = std::current_exception();
  }
  return entry->second;
}

SeriesPlayer::Outcome<SnapshotInterval> SeriesPlayer::prepare(std::size_t index) try {
  const Outcome<PreparedSnapshot>& start = still(index);
  if (start.failure) return {nullptr, start.failure};
  const Outcome<PreparedSnapshot>& next = still(std::min(index + 1, series_.size - 1));
  return {std::make_shared<const SnapshotInterval>(start.value, next.value ? *next.value : *start.value),
          nullptr};
} catch (const std::bad_alloc&) {
  return {nullptr, std::current_exception()};
}

}  // namespace polyglow
