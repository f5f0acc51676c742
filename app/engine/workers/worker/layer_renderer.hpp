#pragma once

#include "app/engine/frames/frame_channel.hpp"
#include "app/engine/workers/worker/worker_report.hpp"
#include "compute/device/interop/handoff.hpp"
#include "compute/splat/splatter.hpp"
#include "render/layer_canvas.hpp"

namespace polyglow {

Projection projection_of(const View& view, const Units& units);
SplatParameters splat_parameters_for(const View& view, const Palette& palette, const Units& units);

/// Draws a worker's shard into its layer, in two parts so that another launch can run during the second. Only
/// the worker's thread may use it, and both of the worker's contexts must outlive it.
class LayerRenderer {
 public:
  LayerRenderer(const Device& device, Route route, Precision precision);

  /// Runs the kernels, and starts handing the image to GL. The shard may change afterwards. `lengths`, if
  /// given, replace its smoothing lengths. `arguments` are the marks on the device.
  void begin(const Shard& state, const Palette& palette, const Units& units, const View& view,
             const cl::Buffer* lengths, const Marks& marks, const MarkArguments& arguments);
  /// Waits for the image, and returns the layer. `consumed` comes from the frame's request.
  Layer finish(void* consumed);
  /// Whether the image reaches the compositor without leaving the GPU.
  [[nodiscard]] bool stays_on_gpu() const {
    return route_.buffer_path == BufferPath::shared && route_.layer_path == LayerPath::texture;
  }

 private:
  const Device& device_;
  Route route_;
  Splatter splatter_;
  int width_ = 0;
  int height_ = 0;
  double seconds_ = 0;
  std::optional<LayerCanvas> canvas_;
  std::unique_ptr<Handoff> handoff_;  ///< Wraps the canvas's buffer, so it is destroyed first.
};

}  // namespace polyglow
