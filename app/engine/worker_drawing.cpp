// What a Worker does for pictures.
#include <utility>

#include "app/engine/worker.hpp"

namespace polyglow {

void Worker::load_passage(std::shared_ptr<const Passage> passage, const Partition& partition, double phase) {
  passage_ = std::move(passage);
  tween_.emplace(device_, passage_->from->state, passage_->to, partition[number_]);
  set_phase(phase);
}

void Worker::set_phase(double phase) {
  tween_->place(*state_, passage_->duration, phase);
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
  return polyglow::point_at(device_, *state_, projection_of(view.camera, workplace_->units),
                            {view.width, view.height}, pixel, handicaps);
}

void Worker::resample() {
  if (const cl::Buffer* all = neighbourhood_ ? solver_->all_positions(*state_) : nullptr)
    neighbourhood_->take_sample(*all);
}

void Worker::set_sample(std::span<const Specimen> sample) {
  if (neighbourhood_) neighbourhood_->set_sample(sample, workplace_->gravity.precision);
}

void Worker::serve_frame() {
  begin_frame();
  finish_frame();
}

void Worker::begin_frame() {
  if (!painter_ || drawing_) return;
  device_.pulse().returned();
  drawing_ = workplace_->frames.take(rank_);
  if (!drawing_) return;
  drawing_->stamp.step = step_;
  if (state_->count() == 0) return;

  const Stopwatch stopwatch;
  const View& view = drawing_->view;
  const Palette palette = dressed(passage_ ? passage_->from->palette : workplace_->palette, view.look);
  painter_->begin(
      *state_, view.colouring == Colouring::worker ? tinted(palette, worker_colour(number_)) : palette,
      workplace_->units, view,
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
    layer = painter_->finish(drawing_->consumed);
    report_.spent.draw += stopwatch.seconds();
    WorkerTimes::smooth(report_.times.readback, stopwatch.seconds());
  }
  // The board of a worker that hung in OpenGL may be gone.
  device_.pulse().returned();
  workplace_->frames.publish(rank_, std::exchange(drawing_, std::nullopt)->stamp, layer);
  since_frame_.emplace();
  return true;
}

}  // namespace polyglow
