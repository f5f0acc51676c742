#include "app/engine/reel.hpp"

namespace polyglow {
namespace {

constexpr std::size_t passages_ahead = 2;

}  // namespace

Reel::Reel(Series series, const Units& units)
    : series_(std::move(series)),
      units_(units),
      thread_([this](const std::stop_token& stop) { prefetch(stop); }) {}

std::shared_ptr<const Passage> Reel::passage(std::size_t index, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  wanted_ = index;
  changed_.notify_all();
  if (!changed_.wait(lock, stop, [&] { return passages_.contains(index); })) return nullptr;
  if (passages_[index].failure) std::rethrow_exception(passages_[index].failure);
  return passages_[index].value;
}

std::optional<std::size_t> Reel::first_missing() const {
  for (std::size_t index = wanted_; index <= wanted_ + passages_ahead && index < series_.size; ++index) {
    if (!passages_.contains(index)) return index;
  }
  return std::nullopt;
}

void Reel::prefetch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return first_missing().has_value(); }) && !stop.stop_requested()) {
    const std::size_t index = *first_missing();
    const auto stale = [&](const auto& entry) {
      return entry.first + 1 < wanted_ || entry.first > wanted_ + passages_ahead + 1;
    };
    std::erase_if(passages_, stale);
    std::erase_if(stills_, stale);
    lock.unlock();
    Outcome<Passage> outcome = prepare(index);
    lock.lock();
    passages_[index] = std::move(outcome);
    changed_.notify_all();
  }
}

const Reel::Outcome<Still>& Reel::still(std::size_t index) {
  const auto [entry, fresh] = stills_.try_emplace(index);
  try {
    if (fresh)
      entry->second.value =
          std::make_shared<const Still>(series_.read(index), units_, counts_time_ ? index : 0);
    if (fresh && index == 0) counts_time_ = entry->second.value->snapshot.time == 0;
  } catch (const std::exception&) {
    entry->second.failure = std::current_exception();
  }
  return entry->second;
}

Reel::Outcome<Passage> Reel::prepare(std::size_t index) try {
  const Outcome<Still>& start = still(index);
  if (start.failure) return {nullptr, start.failure};
  const Outcome<Still>& next = still(std::min(index + 1, series_.size - 1));
  return {std::make_shared<const Passage>(start.value, next.value ? *next.value : *start.value), nullptr};
} catch (const std::bad_alloc&) {
  return {nullptr, std::current_exception()};
}

}  // namespace polyglow
