#include "app/engine/keeper.hpp"

#include <utility>

namespace polyglow {
namespace {

constexpr double part_of_run = 0.01;
constexpr double shortest_gap_seconds = 0.25;

}  // namespace

void Keeper::keep(std::shared_ptr<State> state, const Course& course) {
  const std::scoped_lock lock(mutex_);
  spare_ = std::exchange(state_, std::move(state));
  course_ = course;
  landings.clear();
  age_ = {};
}

void Keeper::restart(std::shared_ptr<State> state, const Course& course) {
  keep(std::move(state), course);
  spare_.reset();
}

void Keeper::amend(const Course& course) {
  const std::scoped_lock lock(mutex_);
  course_ = course;
}

Keeper::Kept Keeper::kept() const {
  const std::scoped_lock lock(mutex_);
  return {state_, course_};
}

std::shared_ptr<State> Keeper::take_spare() {
  std::shared_ptr<State> spare = std::exchange(spare_, nullptr);
  // A hung worker, or a rescue, may still be reading it.
  if (spare && spare.use_count() == 1 && spare->count() == state_->count()) return spare;
  return std::make_shared<State>(*state_);
}

bool Keeper::due() const {
  return age_.seconds() > std::max((cost_ + (spare_ ? 0 : making_)) / part_of_run, shortest_gap_seconds);
}

}  // namespace polyglow
