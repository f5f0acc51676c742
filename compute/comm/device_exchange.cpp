#include "compute/comm/device_exchange.hpp"

#include <algorithm>
#include <thread>

#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {
namespace {

Members members_with(std::vector<std::size_t> workers, std::size_t worker) {
  const auto self = static_cast<std::size_t>(std::ranges::find(workers, worker) - workers.begin());
  return {std::move(workers), self};
}

}  // namespace

DeviceExchange::DeviceExchange(const Device& device, Exchange& exchange, std::vector<std::size_t> members,
                               std::size_t worker, Hooks hooks)
    : device_(device),
      exchange_(exchange),
      members_(members_with(std::move(members), worker)),
      hooks_(std::move(hooks)),
      sender_(device, exchange, members_),
      receiver_(device, exchange, members_),
      in_one_process_(std::ranges::all_of(
          members_.workers, [&](std::size_t peer) { return exchange.shares_memory(worker, peer); })) {}

std::optional<std::vector<Quad>> DeviceExchange::all_gather(bool going, std::span<const Quad> note) {
  send_to_all(going, {note}, {});
  if (!await_notes()) return std::nullopt;
  receive();
  std::vector<Quad> notes;
  for (std::size_t member = 0; member < members(); ++member)
    notes.insert(notes.end(), this->note(member).begin(), this->note(member).end());
  return notes;
}

void DeviceExchange::send(bool going, std::span<const Message> messages, const cl::Buffer& buffer) {
  // The sender's memory is used again.
  const auto delivered = [&] { return exchange_.delivered(worker()); };
  if (!delivered()) wait_until(delivered);
  const Stopwatch starting;
  const auto exchanging = device_.occupied(Occupation::exchange);
  const cl::Event queued = device_.mark();
  sender_.start(going, messages, buffer, queued);
  receiver_.start(going, messages[self()].note, queued);
  open_ = true;
  advance();
  // Work can hide a whole transfer, but not the time that this thread takes to start it.
  const double seconds = starting.seconds();
  transfer_seconds_ += seconds;
  idle_seconds_ += seconds;
}

bool DeviceExchange::await_notes() {
  wait_until([&] { return receiver_.has_notes(); });
  if (receiver_.all_going()) return true;
  receive();
  return false;
}

const cl::Buffer& DeviceExchange::receive() {
  wait_until([&] { return !open_; });
  hooks_.after_round();
  return receiver_.inbox();
}

bool DeviceExchange::advance() {
  if (!open_) return false;
  const bool sent = sender_.advance();
  const bool received = receiver_.advance();
  // Threads take their messages with no help from the sender, but MPI moves them only during its calls.
  open_ = sender_.next_read() != nullptr || !receiver_.complete() ||
          !(in_one_process_ || exchange_.delivered(worker()));
  return sent || received;
}

void DeviceExchange::progress_while_busy() {
  progress_until([&] { return !open_; });
}

void DeviceExchange::abandon() noexcept {
  receiver_.abandon();
  open_ = false;
}

/// Makes progress until `done`, or until the device's queue is empty.
void DeviceExchange::progress_until(const std::function<bool()>& done) {
  advance();
  if (done()) return;
  const cl::Event marker = device_.mark();
  const Timeline::Scope scope(device_.timeline(), "device, during a transfer");
  for (Stopwatch quiet; !done() && !has_ended(marker);) {
    // This is not a heartbeat, since the device may have hung.
    device_.heartbeat().throw_if_halted();
    if (const cl::Event* copy = next_copy(); copy != nullptr && receiver_.has_notes()) {
      device_.wait(*copy);
    } else {
      pause(quiet.seconds(), true);
    }
    if (advance()) quiet = {};
  }
}

void DeviceExchange::wait_until(const std::function<bool()>& done) {
  progress_until(done);
  const Stopwatch idle;
  const Timeline::Scope scope(device_.timeline(), "other workers");
  const auto waiting = device_.occupied(Occupation::wait);
  for (Stopwatch quiet; !done();) {
    const cl::Event* copy = next_copy();
    if (copy == nullptr) {
      device_.heartbeat().beat();
      hooks_.while_waiting();
      pause(quiet.seconds(), false);
    }
    const Stopwatch transfer;
    const auto exchanging = device_.occupied(copy != nullptr ? Occupation::exchange : Occupation::wait);
    if (copy != nullptr) device_.wait(*copy);
    if (!advance()) continue;
    transfer_seconds_ += transfer.seconds();
    quiet = {};
  }
  idle_seconds_ += idle.seconds();
}

/// The copy between this worker's device and the host for which the round now waits, if there is one.
const cl::Event* DeviceExchange::next_copy() const {
  return sender_.next_read() != nullptr ? sender_.next_read() : receiver_.last_write();
}

/// Polling would take a core from a CPU's kernels: from this worker's while its device is busy, and from
/// those of the other threads, which wake it at once. No other rank can wake it.
void DeviceExchange::pause(double quiet_seconds, bool device_busy) {
  const bool may_poll = device_.info().type != DeviceType::cpu || !(device_busy || in_one_process_);
  if (may_poll && quiet_seconds < Exchange::polling_seconds) {
    std::this_thread::yield();
  } else {
    exchange_.pause(worker());
  }
}

}  // namespace polyglow
