#include "app/engine/workers/worker/layer_renderer.hpp"

#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

Projection projection_of(const View& view, const Units& units) {
  const Camera& camera = view.camera;
  return {.eye = units.to_device(camera.eye()),
          .right = camera.right(),
          .up = camera.up(),
          .forward = camera.forward(),
          .distance = static_cast<float>(camera.distance / units.length),
          .focal_length = static_cast<float>(Camera::focal_length),
          .orthographic = camera.orthographic,
          .bounds = {{units.periodic ? BOX_SIDE : 0, static_cast<float>(view.look.slab / units.length)}}};
}

SplatParameters splat_parameters_for(const View& view, const Palette& palette, const Units& units) {
  return make_splat_parameters(view.colouring, view.look, palette, units, projection_of(view, units),
                               view.lead, view.subset);
}

LayerRenderer::LayerRenderer(const Device& device, Route route, Precision precision)
    : device_(device), route_(std::move(route)), splatter_(device, precision) {}

void LayerRenderer::begin(const Shard& state, const Palette& palette, const Units& units, const View& view,
                          const cl::Buffer* lengths, const Marks& marks, const MarkArguments& arguments) {
  const bool shared = route_.buffer_path == BufferPath::shared;
  if (view.width != width_ || view.height != height_) {
    handoff_.reset();
    canvas_.emplace(view.width, view.height, route_.layer_path, shared);
    glFinish();
    handoff_ = make_handoff(route_.buffer_path, device_, canvas_->bytes(), canvas_->image_buffer());
    splatter_.resize(static_cast<std::size_t>(view.width), static_cast<std::size_t>(view.height));
    width_ = view.width;
    height_ = view.height;
  }
  // A GPU idles at each change between OpenGL and OpenCL, so all the kernels run between two changes.
  const Stopwatch stopwatch;
  if (shared) glFinish();
  const cl::Buffer& image = handoff_->acquire();
  SplatParameters parameters = splat_parameters_for(view, palette, units);
  add_marks(parameters, marks, view.colouring, view.look, view.tags);
  splatter_.splat(state, palette, projection_of(view, units), parameters, lengths, arguments);
  splatter_.flatten(image);
  const cl::Event drawn = device_.mark();
  handoff_->release();
  device_.wait(drawn);
  seconds_ = stopwatch.seconds();
}

Layer LayerRenderer::finish(void* consumed) {
  const void* pixels = handoff_->await();
  const Timeline::Scope scope(device_.timeline(), "layer", Activity::transfer);
  Layer layer = canvas_->draw(pixels, consumed);
  layer.seconds = seconds_;
  return layer;
}

}  // namespace polyglow
