#include "app/engine/worker.hpp"

#include <utility>

#include "compute/gravity/tree_solver.hpp"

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

std::unique_ptr<Solver> make_solver(const Device& device, const Gravity& gravity, KernelForm form) {
  if (gravity.solver == SolverKind::tree) return std::make_unique<TreeSolver>(device, gravity, form);
  return std::make_unique<DirectSolver>(device, gravity, form);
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
      form_(plan.kernels.value_or(form_for(info))),
      solver_(make_solver(device_, workplace.gravity, form_)),
      leapfrog_(device_, workplace.gravity.precision),
      totaliser_(device_, workplace.gravity.precision),
      sources_(
          device_.allocate_zeroed(source_bytes(workplace, round_up(workplace.particle_count, SOURCE_TILE)))),
      strengths_(device_.allocate(workplace.particle_count * sizeof(float))) {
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

bool Worker::find_forces(const std::stop_token& stop) {
  stop_ = stop;
  const bool done = timed(1, [&] {
    offer_positions();
    return solve(true);
  });
  const std::size_t count = state_->share().count;
  if (done && count > 0) {
    const cl::CommandQueue& queue = device_.queue();
    queue.enqueueCopyBuffer(state_->next_forces(), (*state_)[Column::force], 0, 0,
                            source_bytes(workplace_, count));
  }
  return done;
}

void Worker::adopt_smoothing() {
  const std::size_t bytes = state_->share().count * sizeof(float);
  if (bytes > 0)
    device_.queue().enqueueCopyBuffer(state_->next_smoothing(), (*state_)[Column::smoothing], 0, 0, bytes);
}

std::optional<std::vector<double>> Worker::sample_errors(std::span<const std::size_t> rows,
                                                         const std::stop_token& stop) {
  stop_ = stop;
  offer_positions();
  if (!checker_) checker_.emplace(device_, workplace_.gravity, form_);
  return checker_->errors(*state_, sources_, workplace_.particle_count, rows, *this);
}

bool Worker::prepare_step(double time_step, const std::stop_token& stop) {
  stop_ = stop;
  return timed(1, [&] { return solve_step(time_step); });
}

void Worker::commit_step(double time_step) {
  leapfrog_.commit(*state_, time_step, sources_);
  ++step_;
}

void Worker::run_steps(std::size_t steps, double time_step) {
  stop_ = {};
  timed(steps, [&] {
    for (std::size_t step = 0; step < steps; ++step) {
      solve_step(time_step);
      commit_step(time_step);
    }
    return true;
  });
}

/// Does `work` to the end of the device's queue and, if it returns true, books its time.
template <typename Work>
bool Worker::timed(std::size_t steps, const Work& work) {
  exchange_seconds_ = draw_seconds_ = 0;
  bytes_received_ = 0;
  const Stopwatch stopwatch;
  const bool done = work();
  device_.queue().finish();
  if (!done) return false;
  const double compute = std::max(stopwatch.seconds() - exchange_seconds_ - draw_seconds_, 0.0);
  compute_seconds_ += compute;
  report_.bytes_received_per_step = bytes_received_ / steps;
  smooth(report_.times.compute, compute / static_cast<double>(steps));
  smooth(report_.times.exchange, exchange_seconds_ / static_cast<double>(steps));
  return true;
}

/// Makes the present positions the sources.
void Worker::offer_positions() {
  const Share share = state_->share();
  if (share.count > 0) {
    device_.queue().enqueueCopyBuffer((*state_)[Column::position], sources_, 0,
                                      source_bytes(workplace_, share.first),
                                      source_bytes(workplace_, share.count));
  }
  all_gather(sources_, source_bytes(workplace_, 1));
}

bool Worker::solve_step(double time_step) {
  leapfrog_.predict(*state_, time_step, sources_, strengths_);
  all_gather(sources_, source_bytes(workplace_, 1));
  if (workplace_.gravity.solver == SolverKind::tree) all_gather(strengths_, sizeof(float));
  return solve(false);
}

bool Worker::solve(bool afresh) {
  return solver_->evaluate({.sources = sources_,
                            .source_count = workplace_.particle_count,
                            .targets = state_->rows(),
                            .target_count = state_->share().count,
                            .forces = state_->next_forces(),
                            .with_potential = afresh,
                            .strengths = strengths_,
                            .strengths_known = !afresh,
                            .part = state_->share(),
                            .smoothing = state_->next_smoothing(),
                            .tolerance_scale = tolerance_scale_},
                           *this);
}

void Worker::all_gather(const cl::Buffer& table, std::size_t row_bytes) {
  if (!staging_) return;
  const cl::CommandQueue& queue = device_.queue();
  queue.finish();
  const Stopwatch stopwatch;
  const double drawn = draw_seconds_;
  const std::span<std::byte> host = staging_->bytes().first(workplace_.particle_count * row_bytes);
  const std::size_t begin = state_->share().first * row_bytes;
  const std::size_t end = state_->share().end() * row_bytes;
  const bool taking_part = end > begin && table() != nullptr;
  if (taking_part) queue.enqueueReadBuffer(table, CL_TRUE, begin, end - begin, &host[begin]);

  bytes_received_ += exchange_.all_gather(rank_, host, row_bytes, partition_, [this] { serve_frame(); });
  if (taking_part) {
    if (begin > 0) queue.enqueueWriteBuffer(table, CL_FALSE, 0, begin, host.data());
    if (end < host.size()) queue.enqueueWriteBuffer(table, CL_FALSE, end, host.size() - end, &host[end]);
    queue.finish();
  }
  exchange_seconds_ += stopwatch.seconds() - (draw_seconds_ - drawn);
}

void Worker::serve_frame() {
  begin_frame();
  finish_frame();
}

double Worker::launch_seconds() const {
  // Long launches waste least; short ones let a moving camera be answered sooner.
  return since_frame_ && since_frame_->seconds() < 0.1 ? 0.008 : 0.024;
}

Interlude::Launch Worker::launch(std::string_view /*phase*/, const std::function<void()>& enqueue,
                                 bool brief) {
  const Turnstile::Turn turn(turnstile_, [this] { serve_frame(); });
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
