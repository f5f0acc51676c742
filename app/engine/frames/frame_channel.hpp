#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "app/engine/frames/view.hpp"
#include "render/layer.hpp"

namespace polyglow {

/// What every layer of one picture shows. The revision stands for the whole view, its size included.
struct Stamp {
  std::uint64_t step = 0;
  std::uint64_t revision = 0;

  bool operator==(const Stamp&) const = default;
};

/// An order to every worker to draw one layer.
struct FrameRequest {
  View view;
  Stamp stamp;
  void* consumed = nullptr;  ///< The compositor's GLsync after its last use of a layer, or null.
  std::shared_ptr<const FrameInfo> moment{};
  double seconds = 0;  ///< That the slowest worker's kernels took, once the layers are complete.
};

/// The channel between the workers and the compositor.
///
/// One ticket is out at a time, and only when the last picture has been taken and is out of date. So nothing
/// is drawn that is not shown, a still view costs nothing, and a slow compositor delays no step.
class FrameChannel {
 public:
  using Consumer = std::function<void*(const FrameRequest&, std::span<const Layer>)>;

  /// `on_complete` is called, on a worker's thread, whenever a set of layers is ready.
  explicit FrameChannel(std::function<void()> on_complete = [] {}) : on_complete_(std::move(on_complete)) {}

  // For the compositor's thread.

  /// Asks for this view from now on. One of no size asks for nothing. Returns its revision.
  std::uint64_t request(const View& view);
  /// If a complete set is ready, lends it to `consumer`, which returns the next FrameRequest::consumed.
  bool consume(const Consumer& consumer);

  // For the thread that directs the workers.

  /// `on_ticket` must wake the workers, and not call the board.
  void attach(std::size_t workers, std::function<void()> on_ticket);
  /// Drops any layers, and returns once the compositor is not using them.
  void detach();
  /// Whether any view is asked for.
  [[nodiscard]] bool watched();
  /// Issues no ticket until show(). Workers must take one that is out before they change their state.
  void hold();
  /// Says that every worker holds this step, newly.
  void show(std::uint64_t step, std::shared_ptr<const FrameInfo> moment = {});
  /// Waits until a set is ready, or the board is failed. Only for a director that is the compositor too.
  void wait();

  // For workers.

  std::optional<FrameRequest> take(std::size_t rank);
  /// Throws if the stamp is not the ticket's.
  void publish(std::size_t rank, Stamp stamp, const Layer& layer);
  /// Says that the ticket will never be completed.
  void fail();

 private:
  void issue_if_due();
  [[nodiscard]] bool complete() const { return ticket_ && published_ == layers_.size(); }

  std::function<void()> on_complete_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> on_ticket_;
  View view_;
  Stamp stamp_;
  std::shared_ptr<const FrameInfo> moment_;
  void* consumed_ = nullptr;
  bool out_of_date_ = false;
  bool held_ = true;
  bool consuming_ = false;
  bool failed_ = false;
  std::optional<FrameRequest> ticket_;
  std::vector<bool> taken_;
  std::vector<Layer> layers_;
  std::size_t published_ = 0;
};

}  // namespace polyglow
