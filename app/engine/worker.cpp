#include "app/engine/worker.hpp"

#include <utility>

#include "compute/gravity/direct_solver.hpp"

namespace polyglow {
namespace {

void smooth(double& average, double latest) {
  average = average > 0 ? average + 0.25 * (latest - average) : latest;
}

std::size_t source_bytes(const Workplace& workplace, std::size_t rows) {
  return rows * row_bytes(Column::position, workplace.gravity.precision);
}

Pairing pair_for(const DeviceInfo& info, const WorkerPlan& plan, const Workplace& workplace) {
  if (workplace.gravity.precision == Precision::fp64 && !info.fp64) {
    throw std::runtime_error("it has no double precision; use --precision single or another device");
  }
  return pair_contexts(info, workplace.programs, workplace.compositor, plan.interop);
}

}  // namespace

Worker::Worker(std::size_t rank, const DeviceInfo& info, const WorkerPlan& plan, const Workplace& workplace,
               Exchange& exchange, Turnstile& turnstile)
    : rank_(rank),
      workplace_(workplace),
      exchange_(exchange),
      turnstile_(turnstile),
      pairing_(pair_for(info, plan, workplace)),
      device_(*pairing_.device),
      solver_(std::make_unique<DirectSolver>(
          device_, workplace.gravity,
          plan.kernels.value_or(info.type == DeviceType::cpu ? KernelForm::cpu : KernelForm::gpu))),
      leapfrog_(device_, workplace.gravity.precision),
      totaliser_(device_, workplace.gravity.precision),
      sources_(
          device_.allocate_zeroed(source_bytes(workplace, round_up(workplace.particle_count, SOURCE_TILE)))) {
  if (pairing_.route) painter_.emplace(device_, *pairing_.route, workplace.gravity.precision);
  if (plan.devices.size() > 1) staging_.emplace(device_, source_bytes(workplace, workplace.particle_count));
  report_.device = info.index;
  report_.route = pairing_.route;
}

Worker::~Worker() {
  clFinish(device_.queue()());
}

void Worker::load(const State& state, const Partition& partition, std::uint64_t step) {
  partition_ = partition;
  state_.emplace(device_, state, partition[rank_]);
  step_ = step;
  report_.count = partition[rank_].count;
}

std::optional<ExactTotals> Worker::measure(const std::stop_token& stop) {
  const Share share = state_->share();
  const std::size_t bytes = source_bytes(workplace_, share.count);
  const bool done = timed(1, [&] {
    if (bytes > 0) {
      device_.queue().enqueueCopyBuffer((*state_)[Column::position], sources_, 0,
                                        source_bytes(workplace_, share.first), bytes);
    }
    return solve(true, stop);
  });
  if (!done) return std::nullopt;
  if (bytes > 0)
    device_.queue().enqueueCopyBuffer(state_->next_forces(), (*state_)[Column::force], 0, 0, bytes);
  return totaliser_.sum(*state_);
}

bool Worker::prepare_step(double time_step, const std::stop_token& stop) {
  return timed(1, [&] {
    leapfrog_.predict(*state_, time_step, sources_);
    return solve(false, stop);
  });
}

void Worker::commit_step(double time_step) {
  leapfrog_.commit(*state_, time_step, sources_);
  ++step_;
}

void Worker::run_steps(std::size_t steps, double time_step) {
  timed(steps, [&] {
    for (std::size_t step = 0; step < steps; ++step) {
      leapfrog_.predict(*state_, time_step, sources_);
      solve(false, {});
      commit_step(time_step);
    }
    return true;
  });
}

/// Does `work` to the end of the device's queue and, if it returns true, books its time.
template <typename Work>
bool Worker::timed(std::size_t steps, const Work& work) {
  exchange_seconds_ = draw_seconds_ = 0;
  const Stopwatch stopwatch;
  const bool done = work();
  device_.queue().finish();
  if (!done) return false;
  const double compute = std::max(stopwatch.seconds() - exchange_seconds_ - draw_seconds_, 0.0);
  compute_seconds_ += compute;
  smooth(report_.times.compute, compute / static_cast<double>(steps));
  smooth(report_.times.exchange, exchange_seconds_ / static_cast<double>(steps));
  return true;
}

bool Worker::solve(bool with_potential, const std::stop_token& stop) {
  if (staging_) exchange_positions();
  stop_ = stop;
  return solver_->evaluate({sources_, workplace_.particle_count, state_->rows(), state_->share().count,
                            state_->next_forces(), with_potential},
                           *this);
}

void Worker::exchange_positions() {
  const cl::CommandQueue& queue = device_.queue();
  queue.finish();
  const Stopwatch stopwatch;
  const std::span<std::byte> host = staging_->bytes();
  const std::size_t begin = source_bytes(workplace_, state_->share().first);
  const std::size_t end = source_bytes(workplace_, state_->share().end());
  if (end > begin) queue.enqueueReadBuffer(sources_, CL_TRUE, begin, end - begin, &host[begin]);

  report_.bytes_received_per_step =
      exchange_.all_gather(rank_, host, source_bytes(workplace_, 1), partition_);
  if (end > begin) {
    if (begin > 0) queue.enqueueWriteBuffer(sources_, CL_FALSE, 0, begin, host.data());
    if (end < host.size()) queue.enqueueWriteBuffer(sources_, CL_FALSE, end, host.size() - end, &host[end]);
    queue.finish();
  }
  exchange_seconds_ += stopwatch.seconds();
}

double Worker::launch_seconds() const {
  // Long launches waste least; short ones let a moving camera be answered sooner.
  return since_frame_ && since_frame_->seconds() < 0.1 ? 0.008 : 0.024;
}

Interlude::Launch Worker::launch(const std::function<void()>& enqueue, bool brief) {
  const Turnstile::Turn turn(turnstile_, [this] {
    begin_frame();
    finish_frame();
  });
  begin_frame();
  if (stop_.stop_requested()) return {Outcome::abandoned};
  const Stopwatch stopwatch;
  enqueue();
  const bool drew = finish_frame();
  if (!brief) device_.queue().finish();
  return {drew ? Outcome::disturbed : Outcome::timed, stopwatch.seconds()};
}

void Worker::begin_frame() {
  if (!painter_ || drawing_) return;
  drawing_ = workplace_.frames.take(rank_);
  if (!drawing_) return;
  drawing_->stamp.step = step_;
  if (state_->share().count == 0) return;

  const Stopwatch stopwatch;
  const bool by_worker = drawing_->view.colouring == Colouring::worker;
  painter_->begin(*state_, by_worker ? tinted(workplace_.palette, worker_colour(rank_)) : workplace_.palette,
                  workplace_.units, drawing_->view);
  draw_seconds_ += stopwatch.seconds();
  smooth(report_.times.draw, stopwatch.seconds());
  handing_over_ = true;
}

bool Worker::finish_frame() {
  if (!drawing_) return false;
  Layer layer;
  if (std::exchange(handing_over_, false)) {
    const Stopwatch stopwatch;
    layer = painter_->finish(drawing_->consumed);
    smooth(report_.times.readback, stopwatch.seconds());
  }
  workplace_.frames.publish(rank_, std::exchange(drawing_, std::nullopt)->stamp, layer);
  since_frame_.emplace();
  return true;
}

}  // namespace polyglow
