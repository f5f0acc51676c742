// What a Worker does for pictures.
#include <utility>

#include "app/engine/workers/worker.hpp"

namespace polyglow {

void Worker::load_interval(std::shared_ptr<const SnapshotInterval> interval, const Partition& partition,
                           double phase) {
  interval_ = std::move(interval);
  interpolation_.emplace(device_, interval_->from->state, interval_->to, partition[number_]);
  set_phase(phase);
}

void Worker::set_phase(double phase) {
  interpolation_->place(*state_, interval_->duration, phase);
}

const cl::Buffer& Worker::drawn_lengths() {
  return neighbourhood_ ? neighbourhood_->lengths(*state_) : (*state_)[Column::smoothing];
}

void Worker::copy_lengths(std::span<float> lengths) {
  const auto own = device_.read_all<float>(drawn_lengths(), state_->count());
  const auto labels = device_.read_all<cl_uint2>((*state_)[Column::label], state_->count());
  for (std::size_t row = 0; row < own.size(); ++row) lengths[labels[row].s[0]] = own[row];
}

std::optional<Hit> Worker::point_at(const View& view, glm::dvec2 pixel, const std::vector<float>& handicaps) {
  return polyglow::point_at(device_, *state_, projection_of(view.camera, configuration_->units),
                            {view.width, view.height}, pixel, handicaps);
}

void Worker::resample() {
  if (const cl::Buffer* all = neighbourhood_ ? solver_->all_positions(*state_) : nullptr)
    neighbourhood_->take_sample(*all);
}

void Worker::set_sample(std::span<const SampledParticle> sample) {
  if (neighbourhood_) neighbourhood_->set_sample(sample, configuration_->gravity.precision);
}

void Worker::serve_frame() {
  begin_frame();
  finish_frame();
}

void Worker::begin_frame() {
  if (!renderer_ || drawing_) return;
  device_.heartbeat().returned();
  drawing_ = configuration_->frames.take(rank_);
  if (!drawing_) return;
  drawing_->stamp.step = step_;
  if (state_->count() == 0) return;

  const Stopwatch stopwatch;
  const View& view = drawing_->view;
  const Palette palette = dressed(interval_ ? interval_->from->palette : configuration_->palette, view.look);
  renderer_->begin(
      *state_, view.colouring == Colouring::worker ? tinted(palette, worker_colour(number_)) : palette,
      configuration_->units, view,
      view.look.smoothing > 0 || view.colouring == Colouring::density ? &drawn_lengths() : nullptr);
  drawn_seconds_ += stopwatch.seconds();
  report_.spent.draw += stopwatch.seconds();
  WorkerTimes::smooth(report_.times.draw, stopwatch.seconds());
  handing_over_ = true;
}

bool Worker::finish_frame() {
  if (!drawing_) return false;
  Layer layer;
  if (std::exchange(handing_over_, false)) {
    const Stopwatch stopwatch;
    layer = renderer_->finish(drawing_->consumed);
    report_.spent.draw += stopwatch.seconds();
    WorkerTimes::smooth(report_.times.readback, stopwatch.seconds());
  }
  // The board of a worker that hung in OpenGL may be gone.
  device_.heartbeat().returned();
  configuration_->frames.publish(rank_, std::exchange(drawing_, std::nullopt)->stamp, layer);
  since_frame_.emplace();
  return true;
}

}  // namespace polyglow
