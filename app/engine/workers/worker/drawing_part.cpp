#include "app/engine/workers/worker/drawing_part.hpp"

#include <utility>

namespace polyglow {

DrawingPart::DrawingPart(const Device& device, const std::optional<Route>& route, FrameChannel& frames,
                         const WorkerParticles& particles, std::size_t rank, std::size_t number,
                         const WorkerConfiguration& configuration)
    : device_(device), frames_(frames), particles_(particles), rank_(rank), number_(number) {
  reconfigure(configuration);
  if (route) renderer_.emplace(device, *route, configuration.precision());
}

void DrawingPart::reconfigure(const WorkerConfiguration& configuration) {
  units_ = configuration.units;
  palette_ = configuration.palette;
}

void DrawingPart::shard_loaded(const WorkerLoad& load, bool has_share) {
  interpolation_.reset();
  neighbourhood_.reset();
  if (!has_share) recent_ = {};
  if (renderer_ && load.sample && has_share)
    neighbourhood_.emplace(device_, *load.sample, load.distribution.count());
}

void DrawingPart::take_sample(const cl::Buffer& all_positions) {
  if (neighbourhood_) neighbourhood_->take_sample(all_positions);
}

void DrawingPart::set_sample(std::span<const SampledParticle> sample) {
  if (neighbourhood_) neighbourhood_->set_sample(sample, particles_.shard->precision());
}

void DrawingPart::load_interval(std::shared_ptr<const SnapshotInterval> interval, Share share) {
  interval_ = std::move(interval);
  units_ = interval_->to.units();
  palette_ = {interval_, &interval_->from->palette};
  interpolation_.emplace(device_, interval_->from->state, interval_->to, share);
}

void DrawingPart::set_phase(double phase) {
  interpolation_->place(*particles_.shard, interval_->duration, phase);
}

const cl::Buffer& DrawingPart::smoothing_lengths() {
  const Shard& shard = *particles_.shard;
  return neighbourhood_ ? neighbourhood_->lengths(shard) : shard[Column::smoothing];
}

void DrawingPart::copy_smoothing_lengths(std::span<float> lengths) {
  const Shard& shard = *particles_.shard;
  const auto own = device_.read_all<float>(smoothing_lengths(), shard.count());
  const auto labels = device_.read_all<cl_uint2>(shard[Column::label], shard.count());
  for (std::size_t row = 0; row < own.size(); ++row) lengths[labels[row].s[0]] = own[row];
}

std::optional<Hit> DrawingPart::particle_at(const View& view, const Marks& marks, glm::dvec2 pixel,
                                            const std::vector<float>& handicaps) {
  return point_at(device_, *particles_.shard, projection_of(view, units_), {view.width, view.height}, pixel,
                  handicaps, on_device(marks, view));
}

std::vector<std::uint32_t> DrawingPart::tagged_by(const TagQuery& query, const View& view,
                                                  const Marks& marks) {
  const Shard& shard = *particles_.shard;
  return find_tagged(
      device_, shard, query.test == TagTest::density ? smoothing_lengths() : shard[Column::smoothing],
      *palette_, units_,
      {projection_of(view, units_), {view.width, view.height}, view.look, on_device(marks, view)}, query);
}

void DrawingPart::begin_frame() {
  if (!renderer_ || request_) return;
  device_.heartbeat().returned();
  request_ = frames_.take(rank_);
  if (!request_) return;
  request_->stamp.step = particles_.step;
  if (particles_.shard->count() == 0) return;

  const Stopwatch stopwatch;
  const auto drawing = device_.occupied(Occupation::draw);
  const View& view = request_->view;
  const Palette palette = with_look(*palette_, view.look);
  const Marks marks = request_->info ? request_->info->marks : Marks();
  renderer_->begin(
      *particles_.shard,
      view.colouring == Colouring::worker ? tinted(palette, worker_colour(number_)) : palette, units_, view,
      view.look.smoothing > 0 || view.colouring == Colouring::density ? &smoothing_lengths() : nullptr, marks,
      on_device(marks, view));
  kernel_seconds_ += stopwatch.seconds();
  WorkerTimes::smooth(recent_.draw, stopwatch.seconds());
  has_layer_ = true;
  // There is then no transfer for a launch to hide, and OpenGL would have to interrupt that launch.
  if (renderer_->stays_on_gpu()) finish_frame();
}

bool DrawingPart::finish_frame() {
  if (!request_) return false;
  Layer layer;
  if (std::exchange(has_layer_, false)) {
    const Stopwatch stopwatch;
    const auto drawing = device_.occupied(Occupation::draw);
    layer = renderer_->finish(request_->consumed);
    readback_seconds_ += stopwatch.seconds();
    WorkerTimes::smooth(recent_.readback, stopwatch.seconds());
  }
  // If this worker hung in OpenGL and was abandoned, the channel may be gone. This throws in that case.
  device_.heartbeat().returned();
  frames_.publish(rank_, std::exchange(request_, std::nullopt)->stamp, layer);
  since_frame_.emplace();
  return true;
}

void DrawingPart::serve_frame() {
  begin_frame();
  finish_frame();
}

void DrawingPart::add_to(WorkerReport& report) const {
  report.times.draw = recent_.draw;
  report.times.readback = recent_.readback;
  report.spent.draw = kernel_seconds_ + readback_seconds_;
}

}  // namespace polyglow
