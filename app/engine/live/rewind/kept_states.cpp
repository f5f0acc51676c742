#include "app/engine/live/rewind/kept_states.hpp"

#include <algorithm>
#include <utility>

namespace polyglow {
namespace {

/// Removes the inner state whose loss leaves the smallest gap for its distance from the present. Returns
/// false if all are pinned.
bool thin_once(std::vector<KeptState>& states, std::uint64_t present) {
  std::optional<std::size_t> least;
  double least_gap = 0;
  for (std::size_t k = 1; k + 1 < states.size(); ++k) {
    const auto span = static_cast<double>(states.back().step - states.front().step);
    const double away = std::abs(static_cast<double>(states[k].step) - static_cast<double>(present));
    const double gap = static_cast<double>(states[k + 1].step - states[k - 1].step) / (away + span / 8);
    if (states[k].pinned || (least && gap >= least_gap)) continue;
    least = k;
    least_gap = gap;
  }
  if (least) states.erase(states.begin() + static_cast<std::ptrdiff_t>(*least));
  return least.has_value();
}

}  // namespace

void KeptStates::keep(KeptState state) {
  const std::uint64_t step = state.step;
  const auto place = std::ranges::lower_bound(states_, step, {}, &KeptState::step);
  if (place == states_.end() || place->step != step) {
    states_.insert(place, std::move(state));
  } else if (state.pinned) {
    *place = std::move(state);
  }
  fit_budget(step);
}

void KeptStates::branch(KeptState before, KeptState after, bool joins) {
  auto place = std::ranges::lower_bound(states_, before.step, {}, &KeptState::step);
  if (place == states_.end() || place->step != before.step) place = states_.insert(place, std::move(before));
  if (!joins || undos_.empty() || undos_.back().front().step > after.step)
    undos_.emplace_back(place, states_.end());
  states_.erase(place, states_.end());
  after.pinned = true;
  keep(std::move(after));
}

std::optional<KeptState> KeptStates::undo() {
  if (undos_.empty()) return std::nullopt;
  const Hidden hidden = std::move(undos_.back());
  undos_.pop_back();
  std::erase_if(states_, [&](const KeptState& own) { return own.step >= hidden.front().step; });
  states_.insert(states_.end(), hidden.begin(), hidden.end());
  return hidden.front();
}

void KeptStates::drop_after(std::uint64_t step) {
  std::erase_if(states_, [&](const KeptState& own) { return own.step > step; });
}

const KeptState& KeptStates::start_for(std::uint64_t step) const {
  const auto after = std::ranges::upper_bound(states_, step, {}, &KeptState::step);
  return after == states_.begin() ? states_.front() : *(after - 1);
}

std::size_t KeptStates::bytes() const {
  std::map<const void*, std::size_t> blocks;
  for (const KeptState& own : states_) blocks.insert(own.blocks.begin(), own.blocks.end());
  for (const Hidden& hidden : undos_) {
    for (const KeptState& own : hidden) blocks.insert(own.blocks.begin(), own.blocks.end());
  }
  std::size_t all = 0;
  for (const auto& [address, size] : blocks) all += size;
  return all;
}

std::size_t KeptStates::pinned_bytes() const {
  std::size_t all = 0;
  for (const KeptState& own : states_) {
    for (const auto& [address, size] : own.blocks) all += own.pinned ? size : 0;
  }
  return all;
}

void KeptStates::fit_budget(std::uint64_t present) {
  const auto thin_hidden = [&] {
    return std::ranges::any_of(undos_, [&](Hidden& hidden) { return thin_once(hidden, present); });
  };
  const auto unpinned = [&] {
    return static_cast<std::size_t>(std::ranges::count(states_, false, &KeptState::pinned));
  };
  while (unpinned() > most && thin_once(states_, present)) {
  }
  while (bytes() > budget_) {
    if (thin_hidden() || thin_once(states_, present)) continue;
    if (!undos_.empty()) {
      undos_.erase(undos_.begin());
    } else if (states_.size() > 1 && states_[1].step > present) {
      // The run is at the first state, so it gives up the last.
      states_.pop_back();
    } else {
      states_.erase(states_.begin());
    }
  }
}

}  // namespace polyglow
