#include "app/engine/workers/worker/force_part.hpp"

namespace polyglow {
namespace {

std::vector<std::size_t> members_of(const Partition& partition) {
  std::vector<std::size_t> members;
  for (std::size_t worker = 0; worker < partition.size(); ++worker) {
    if (partition[worker].count > 0) members.push_back(worker);
  }
  return members;
}

Partition without_empty_shares(Partition partition) {
  std::erase_if(partition, [](Share share) { return share.count == 0; });
  return partition;
}

}  // namespace

ForcePart::ForcePart(const Device& device, KernelForm form, const Physics& physics,
                     WorkerParticles& particles, WorkerScheduler& scheduler)
    : device_(device),
      form_(form),
      physics_(physics),
      particles_(particles),
      scheduler_(scheduler),
      reduction_(device, physics.gravity.precision) {
  make_evaluator();
}

void ForcePart::make_evaluator() {
  evaluator_ = physics_.solver().make_evaluator(device_, physics_.gravity, form_);
  if (!physics_.gravity.periodic) return;
  auto periodic = std::make_unique<PeriodicEvaluator>(device_, physics_.gravity, physics_.count, form_,
                                                      std::move(evaluator_));
  periodic_ = periodic.get();
  evaluator_ = std::move(periodic);
}

void ForcePart::adopt_box_scales(const BoxScales& scales) {
  box_scales_ = scales;
  periodic_->set_typical_acceleration(scales.typical_acceleration);
  periodic_->change_softenings(physics_.gravity.softened_by(scales.softening_factor));
  exact_sum_.reset();
}

void ForcePart::change_box_scales(const BoxScales& scales) {
  const double ratio = scales.softening_factor / box_scales_.softening_factor;
  // The typical acceleration changes at every step, and the softenings seldom.
  if (ratio == 1) {
    box_scales_ = scales;
    return periodic_->set_typical_acceleration(scales.typical_acceleration);
  }
  periodic_->scale_softenings(*particles_.shard, ratio,
                              physics_.gravity.softened_by(scales.softening_factor));
  adopt_box_scales(scales);
}

void ForcePart::load(const WorkerLoad& load, Exchange& exchange, std::size_t number) {
  members_ = members_of(load.partition);
  // The buffers of a solver that follows a region of space would stay as large as its last share.
  if (exchange_ && traits_of(physics_.gravity.solver).migrates) make_evaluator();
  if (periodic_ != nullptr) adopt_box_scales(load.box_scales);
  scheduler_.set_exchange(nullptr);
  exchange_.reset();
  particles_.shard.reset();
  if (load.partition[number].count == 0) {
    scheduler_.set_exchange(nullptr);
    particles_.shard.emplace(device_, *load.state, Share());
    return;
  }
  exchange_.emplace(device_, exchange, members_, number, scheduler_.exchange_hooks());
  scheduler_.set_exchange(&*exchange_);
  particles_.shard.emplace(evaluator_->load(*load.state, load.distribution, exchange_->self()));
}

std::span<std::byte> ForcePart::staging() {
  const std::size_t bytes =
      particles_.shard->count() * row_bytes(Column::force, particles_.shard->precision());
  return staging_.reserve(device_, bytes).first(bytes);
}

std::span<std::byte> ForcePart::stage_forces() {
  particles_.shard->download(Column::force, staging());
  return staging();
}

bool ForcePart::shift_borders(const Partition& partition) {
  return members_of(partition) == members_ && evaluator_->shift_borders(without_empty_shares(partition));
}

bool ForcePart::evaluate(double tolerance_scale, const std::stop_token& stop) {
  if (!exchange_) return true;
  scheduler_.set_stop(stop);
  return scheduler_.timed(1, [&] {
    particles_.shard->stand_still();
    return evaluator_->evaluate(*particles_.shard, {true, tolerance_scale}, *exchange_, scheduler_);
  });
}

void ForcePart::adopt_forces(bool and_smoothing) {
  if (!exchange_) return;
  Shard& shard = *particles_.shard;
  const auto adopt = [&](const cl::Buffer& next, Column column) {
    if (shard.has(column))
      device_.copy(next, shard[column], shard.rows() * row_bytes(column, shard.precision()));
  };
  adopt(shard.next_forces(), Column::force);
  adopt(shard.next_jerks(), Column::jerk);
  if (and_smoothing) adopt(shard.next_smoothing(), Column::smoothing);
  evaluator_->keep_own_rows(shard);
}

void ForcePart::adopt_forces_in_place() {
  const Shard& shard = *particles_.shard;
  device_.copy(shard.next_forces(), shard[Column::force],
               shard.count() * row_bytes(Column::force, shard.precision()));
}

std::optional<ExactAccelerations> ForcePart::sum_exactly(std::span<const SampledParticle> sample,
                                                         const std::stop_token& stop) {
  scheduler_.set_stop(stop);
  if (!exact_sum_)
    exact_sum_.emplace(device_, physics_.gravity.softened_by(box_scales_.softening_factor), form_);
  return exact_sum_->accelerations(*particles_.shard, sample, scheduler_);
}

std::optional<SampleForces> ForcePart::find_reference(std::span<const cl_uint> rows,
                                                      std::span<const float> sizes,
                                                      const std::stop_token& stop) {
  if (!exchange_) return SampleForces();
  scheduler_.set_stop(stop);
  return evaluator_->sample_evaluator()->find_reference(*particles_.shard, rows, sizes, *exchange_,
                                                        scheduler_);
}

bool ForcePart::begin_probes(std::span<const cl_uint> rows, const std::stop_token& stop) {
  scheduler_.set_stop(stop);
  particles_.shard->stand_still();
  return evaluator_->sample_evaluator()->begin_probes(*particles_.shard, rows, *exchange_, scheduler_);
}

std::optional<Headrooms> ForcePart::check_rounding(double time_step, const std::stop_token& stop) {
  if (!exchange_) return Headrooms{};
  scheduler_.set_stop(stop);
  Shard& shard = *particles_.shard;
  shard.stand_still();
  std::optional<Headrooms> headrooms;
  if (evaluator_->find_neighbours(shard, *exchange_, scheduler_))
    headrooms =
        RoundingCheck(device_).measure(shard, physics_.gravity, time_step, box_scales_.typical_acceleration);
  shard.keep(shard.count());
  return headrooms;
}

}  // namespace polyglow
