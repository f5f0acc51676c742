#include "app/engine/workers/interop/path_trial.hpp"

#include <future>

#include "app/engine/workers/interop/gpu_identity.hpp"
#include "compute/device/interop/handoff.hpp"
#include "compute/device/monitor/stopwatch.hpp"
#include "render/layer_canvas.hpp"

namespace polyglow {
namespace {

constexpr int width = 1920;
constexpr int height = 1080;
constexpr std::size_t layer_bytes = layer_pixel_bytes * width * height;
constexpr std::size_t layer_words = layer_bytes / sizeof(cl_uint);
constexpr std::size_t rounds = 5;

/// Stamps and hands over a layer in each round. `take` ends the handing over, and `words` are what came last.
double best_rate(const Device& device, Handoff& handoff, const std::function<void(const void*)>& take,
                 const std::function<std::span<const cl_uint>()>& words) {
  cl::Kernel stamp(device.build("probe.cl", Precision::fp32), "stamp");
  double best = 0;
  for (std::size_t round = 1; round <= rounds; ++round) {
    const Stopwatch acquiring;
    const cl::Buffer& buffer = handoff.acquire();
    device.wait();
    const double seconds = acquiring.seconds();
    device.launch(stamp, {layer_words}, buffer, layer_words, round);
    device.wait();
    const Stopwatch releasing;
    handoff.release();
    take(handoff.await());
    best = std::max(best, layer_bytes / (seconds + releasing.seconds()));
  }
  const std::span<const cl_uint> seen = words();
  for (std::size_t i = 0; i < layer_words; ++i) {
    if (seen[i] != 0x3c003c00 + (i + rounds) % 1021)
      throw std::runtime_error("every call succeeded, but a test pattern did not survive");
  }
  return best;
}

double try_with(const DeviceInfo& info, const GlContext& gl, BufferPath path, const Monitor& monitor) {
  ProgramCache programs;
  const auto device =
      path == BufferPath::shared
          ? share_and_prove(info, programs, gl, monitor)
          : std::make_unique<Device>(info, programs, std::vector<cl_context_properties>(), monitor);
  LayerCanvas canvas(width, height, LayerPath::texture, path == BufferPath::shared);
  glFinish();
  const auto handoff = make_handoff(path, *device, layer_bytes, canvas.image_buffer());
  Layer layer;
  std::vector<cl_uint> texels(layer_words);
  const double rate = best_rate(
      *device, *handoff,
      [&](const void* pixels) {
        device->call("glTexSubImage2D", [&] {
          layer = canvas.draw(pixels, nullptr);
          glFinish();
        });
      },
      [&] {
        glBindTexture(GL_TEXTURE_2D, layer.texture);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_HALF_FLOAT, texels.data());
        return std::span<const cl_uint>(texels);
      });
  monitor.heartbeat->beat("the release of its contexts");
  return rate;
}

}  // namespace

double try_computing(const DeviceInfo& info, const Monitor& monitor) {
  ProgramCache programs("");
  const Device device(info, programs, {}, monitor);
  const auto handoff = make_handoff(BufferPath::staged, device, layer_bytes, 0);
  const cl_uint* words = nullptr;
  const double rate = best_rate(
      device, *handoff, [&](const void* pixels) { words = static_cast<const cl_uint*>(pixels); },
      [&] { return std::span(words, layer_words); });
  monitor.heartbeat->beat("the release of its context");
  return rate;
}

double try_path(DeviceInfo info, ContextKind kind, BufferPath path, const Monitor& monitor) {
  info.gl_sharing = true;
  monitor.heartbeat->beat("the making of a GL context");
  if (kind == ContextKind::own_gpu) return try_with(info, *make_context_on(identity_of(info)), path, monitor);
  const auto compositor = make_offscreen_context(kind == ContextKind::glx ? GlApi::glx : GlApi::egl, {});
  return std::async(
             std::launch::async,
             [&] { return try_with(info, *make_context_sharing(compositor->native()), path, monitor); })
      .get();
}

}  // namespace polyglow
