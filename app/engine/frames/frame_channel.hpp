#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "app/engine/frames/view.hpp"
#include "compute/device/monitor/stopwatch.hpp"
#include "render/layer.hpp"

namespace polyglow {

/// What every layer of one picture shows. The revision stands for the whole view, its size included.
struct Stamp {
  std::uint64_t step = 0;
  std::uint64_t revision = 0;

  bool operator==(const Stamp&) const = default;
};

/// A request to every worker to draw one layer of the same picture.
struct FrameRequest {
  View view;
  Stamp stamp;
  void* consumed = nullptr;  ///< The compositor's GLsync after its last use of a layer, or null.
  std::shared_ptr<const FrameInfo> info{};
  double seconds =
      0;  ///< How long the slowest worker's kernels took. It is set once the layers are complete.
};

/// The channel between the workers and the compositor.
///
/// One frame is pending at a time, and the next is requested only when the last has been taken and is out of
/// date. So nothing is drawn that is not shown, a still view costs nothing, and a slow compositor delays no
/// step.
class FrameChannel {
 public:
  using Consumer = std::function<void*(const FrameRequest&, std::span<const Layer>)>;

  /// `on_complete` is called, on a worker's thread, whenever a set of layers is ready.
  explicit FrameChannel(std::function<void()> on_complete = [] {}) : on_complete_(std::move(on_complete)) {}

  // These are for the compositor's thread.

  /// Asks for this view from now on, and returns its revision. A view of no size asks for nothing.
  ///
  /// While steps come at 30 a second or more, a view that `can_wait` is drawn with the next of them, and no
  /// step is drawn twice for it. The caller must ask again until the view has been drawn.
  std::uint64_t request(const View& view, bool can_wait = false);
  /// If a complete set of layers is ready, lends it to `consumer`, which returns the next
  /// FrameRequest::consumed. Returns whether it did.
  bool consume(const Consumer& consumer);

  // These are for the thread that calls the system.

  /// Connects a pool of workers. `on_request` must wake them, and must not call the channel.
  void attach(std::size_t workers, std::function<void()> on_request);
  /// Drops any layers, and returns once the compositor is not using them.
  void detach();
  /// Whether any view is asked for.
  [[nodiscard]] bool watched();
  /// Requests no frame until show(). Workers must take one that is pending before they change their state.
  void hold();
  /// Says that every worker now holds this step, which makes the last picture out of date.
  void show(std::uint64_t step, std::shared_ptr<const FrameInfo> info = {});
  /// Waits until a set of layers is ready, or fail() is called. It is only for a thread that both calls the
  /// system and composites.
  void wait();

  // These are for the workers.

  /// Returns the pending frame, unless this worker has already taken it.
  std::optional<FrameRequest> take(std::size_t rank);
  /// Throws if the stamp is not the frame's.
  void publish(std::size_t rank, Stamp stamp, const Layer& layer);
  /// Says that the frame will never be completed.
  void fail();

 private:
  void issue_if_due();
  [[nodiscard]] bool complete() const { return pending_ && published_ == layers_.size(); }

  std::function<void()> on_complete_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> on_request_;
  View view_;
  Stamp stamp_;
  std::shared_ptr<const FrameInfo> info_;
  void* consumed_ = nullptr;
  bool out_of_date_ = false;
  bool view_is_new_ = false;  ///< No frame of this view has been requested yet.
  Stopwatch since_step_;
  double step_seconds_ = HUGE_VAL;  ///< The time between the last two calls of show().
  bool held_ = true;
  bool consuming_ = false;
  bool failed_ = false;
  std::optional<FrameRequest> pending_;
  std::vector<bool> taken_;
  std::vector<Layer> layers_;
  std::size_t published_ = 0;
};

}  // namespace polyglow
