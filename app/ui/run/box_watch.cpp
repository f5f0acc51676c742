#include "app/ui/run/box_watch.hpp"

#include "app/engine/failure.hpp"
#include "app/ui/run/simulation_calls.hpp"
#include "compute/model/is_ready.hpp"

namespace polyglow {
namespace {

constexpr double shortest_gap_seconds = 0.3;
constexpr double gap_after_failure_seconds = 10;

MeasuredBox measure_box(const Capture& capture, const std::stop_token& stop) {
  const Snapshot snapshot = capture.snapshot();
  // One snapshot of a series may lack the box of the first.
  if (snapshot.box_size == 0) return {snapshot.time};
  MeasuredBox box{snapshot.time, power_spectrum(snapshot)};
  box.linear_powers = linear_powers(snapshot, box.spectrum);
  if (!stop.stop_requested()) box.haloes = find_haloes(snapshot).haloes;
  box.has_own_spectrum = snapshot.linear_spectrum != nullptr;
  return box;
}

}  // namespace

void BoxWatch::begin() {
  // The window does not wait for a measurement that is under way. Its result is dropped when it comes.
  if (measuring_.valid()) stop_.request_stop();
  capture_ = {};
  latest_.reset();
  failure_.clear();
  asked_time_.reset();
  gap_seconds_ = 0;
}

void BoxWatch::take_results() {
  if (is_ready(capture_))
    measuring_ = std::async(std::launch::async, measure_box, capture_.get(), stop_.get_token());
  if (!is_ready(measuring_)) return;
  std::future<MeasuredBox> done = std::move(measuring_);
  if (std::exchange(stop_, {}).stop_requested()) return;
  gap_seconds_ = std::max(2 * since_asked_.seconds(), shortest_gap_seconds);
  latest_ = done.get();
  failure_.clear();
}

void BoxWatch::poll(LiveRun& run, const LiveStatus& status) {
  try {
    take_results();
  } catch (const std::exception&) {
    failure_ = current_failure();
    gap_seconds_ = std::max(gap_seconds_, gap_after_failure_seconds);
  }
  if (capture_.valid() || measuring_.valid() || status.deploying || asked_time_ == status.time ||
      (!status.paused && since_asked_.seconds() < gap_seconds_))
    return;
  asked_time_ = status.time;
  since_asked_ = {};
  capture_ = request_capture(run);
}

}  // namespace polyglow
