#include "app/engine/workers/worker/worker.hpp"

#include <fmt/format.h>

#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

Pairing pair_for(const DeviceInfo& info, const WorkerPlan& plan, const WorkerEnvironment& environment,
                 Precision precision, const Monitor& monitor) {
  if (!info.unusable.empty())
    throw std::runtime_error(
        fmt::format("{}; choose another device. {} says more", info.unusable, command_name("doctor")));
  if (precision == Precision::fp64 && !info.fp64)
    throw std::runtime_error(fmt::format("it has no double precision; use {} or another device",
                                         option_name("precision", "single")));
  return pair_contexts(info, *environment.programs, environment.compositor, plan.interop,
                       environment.fault_policy.sharing_trial, monitor);
}

}  // namespace

Worker::Worker(std::size_t rank, std::size_t number, const DeviceInfo& info, const WorkerPlan& plan,
               const WorkerEnvironment& environment, const WorkerConfiguration& configuration,
               Exchange& exchange, DeviceLock& device_lock, const Monitor& monitor)
    : rank_(rank),
      number_(number),
      exchange_(exchange),
      pairing_(pair_for(info, plan, environment, configuration.precision(), monitor)),
      device_(*pairing_.device),
      form_(plan.kernels.value_or(form_for(info))),
      sampler_(device_, configuration.precision()),
      drawing_(device_, pairing_.route, environment.frames, particles_, rank, number, configuration),
      scheduler_(device_, device_lock, std::ranges::count(plan.devices, info.index) > 1, drawing_) {
  reconfigure(configuration);
}

Worker::~Worker() {
  drain_quietly(device_.queue());
}

WorkerReport Worker::report() const {
  WorkerReport report;
  report.device = device_.info().index;
  report.route = pairing_.route;
  report.count = particles_.shard ? particles_.shard->count() : 0;
  report.device_bytes = device_.allocated_bytes();
  scheduler_.add_to(report);
  drawing_.add_to(report);
  return report;
}

void Worker::reconfigure(const WorkerConfiguration& configuration) {
  scheduler_.set_exchange(nullptr);
  analysis_.reset();
  stepping_.reset();
  forces_.reset();
  configuration_ = configuration;
  drawing_.reconfigure(configuration_);
  if (!configuration_.physics) return;
  forces_.emplace(device_, form_, *configuration_.physics, particles_, scheduler_);
  stepping_.emplace(device_, configuration_, particles_, *forces_, scheduler_, drawing_);
  analysis_.emplace(device_, particles_, *forces_, scheduler_);
}

void Worker::load(const WorkerLoad& load) {
  const Share share = load.partition[number_];
  particles_.step = load.step;
  if (forces_) {
    forces_->load(load, exchange_, number_);
    stepping_->shard_loaded(load.bodies, share);
  } else {
    particles_.shard.emplace(device_, *load.state, share);
  }
  drawing_.shard_loaded(load, share.count > 0);
}

std::vector<SampledParticle> Worker::sample(std::span<const std::size_t> input_indices, bool as_drawn) {
  return sampler_.pick(shard(), input_indices, as_drawn ? &drawing_.smoothing_lengths() : nullptr);
}

}  // namespace polyglow
