#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "app/engine/live/history.hpp"
#include "app/engine/run/saved_state.hpp"

namespace polyglow {

/// One state that a run can go back to.
struct KeptState {
  std::uint64_t step = 0;
  double progress = 0;  ///< See ErrorControl::progress().
  std::shared_ptr<const SavedState> state{};
  std::shared_ptr<const History> history{};
  /// The large blocks of memory that it holds, with their sizes. Other states may share them.
  std::map<const void*, std::size_t> blocks{};
  /// Steps from the state before do not lead to this one, so a run that reaches its step must be given it.
  bool pinned = false;
};

/// The kept states of a run, in order of their steps, within a budget of memory. A change of physics starts a
/// branch, which hides the later states until it is undone.
///
/// Over the budget, it thins the states so that they are densest near the present step. If only pinned ones
/// are left, it gives up the oldest change's undo, and then the oldest states.
class KeptStates {
 public:
  static constexpr std::size_t most = 256;

  explicit KeptStates(std::size_t budget) : budget_(budget) {}

  /// Adds the run's present state. One that is pinned replaces any other of that step.
  void keep(KeptState state);
  /// Starts a branch. If it `joins` the last change, the two are undone together.
  void branch(KeptState before, KeptState after, bool joins);
  /// Drops the last branch, and returns the state from before its change.
  std::optional<KeptState> undo();
  void drop_after(std::uint64_t step);

  [[nodiscard]] const std::vector<KeptState>& states() const { return states_; }
  /// Returns the last state that is not after that step, or else the first. There must be one.
  [[nodiscard]] const KeptState& start_for(std::uint64_t step) const;
  [[nodiscard]] std::size_t undoable() const { return undos_.size(); }
  /// There must be a change to undo.
  [[nodiscard]] const KeptState& before_last_change() const { return undos_.back().front(); }
  [[nodiscard]] std::size_t bytes() const;
  /// Blocks that pinned states share count once for each.
  [[nodiscard]] std::size_t pinned_bytes() const;
  [[nodiscard]] std::size_t budget() const { return budget_; }

 private:
  /// The states that a change hid. The first is the one just before it.
  using Hidden = std::vector<KeptState>;

  void fit_budget(std::uint64_t present);

  std::size_t budget_;
  std::vector<KeptState> states_;
  std::vector<Hidden> undos_;
};

}  // namespace polyglow
