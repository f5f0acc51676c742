#include "app/engine/workers/interop/pairing.hpp"

#include <fmt/format.h>

#include "app/engine/failure.hpp"
#include "app/engine/workers/interop/gpu_identity.hpp"
#include "app/engine/workers/interop/pairing_turn.hpp"
#include "app/engine/workers/interop/sharing_safety.hpp"
#include "compute/device/interop/gl_sharing.hpp"
#include "compute/device/interop/handoff.hpp"
#include "compute/model/option_name.hpp"
#include "render/gl_objects.hpp"

namespace polyglow {
namespace {

/// Drivers have offered sharing that does nothing, so a pattern goes from GL through a kernel and back.
void prove_sharing(const Device& device) {
  std::vector<GLuint> pattern(256);
  for (std::size_t i = 0; i < pattern.size(); ++i) pattern[i] = static_cast<GLuint>(i * 0x9e3779b1U);
  const std::size_t bytes = pattern.size() * sizeof(GLuint);
  const GlName buffer = make_buffer(bytes, GL_DYNAMIC_COPY);
  glBindBuffer(GL_ARRAY_BUFFER, buffer.get());
  glBufferSubData(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(bytes), pattern.data());
  glFinish();

  const auto handoff = make_handoff(BufferPath::shared, device, bytes, buffer.get());
  cl::Kernel invert(device.build("probe.cl", Precision::fp32), "invert");
  device.launch(invert, {pattern.size()}, handoff->acquire(), pattern.size());
  handoff->release();
  handoff->await();

  std::vector<GLuint> seen(pattern.size());
  glGetBufferSubData(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(bytes), seen.data());
  check_gl("testing a shared buffer");
  for (GLuint& word : seen) word = ~word;
  if (seen != pattern) throw std::runtime_error("a test pattern did not survive the shared buffer");
}

Pairing pair_shared(const DeviceInfo& info, ProgramCache& programs, std::unique_ptr<GlContext> gl,
                    Route route, const SharingTrial& trial, const Monitor& monitor) {
  require_safe_sharing(info, gl->native().api, trial, *monitor.heartbeat);
  auto device = share_and_prove(info, programs, *gl, monitor);
  route.gl_renderer = current_gl_renderer();
  route.buffer_path = BufferPath::shared;
  return {std::move(gl), std::move(device), std::move(route)};
}

/// Tries routes 1 and 2, and says in `reason` why each failed.
std::optional<Pairing> try_sharing(const DeviceInfo& info, ProgramCache& programs, const NativeGl& compositor,
                                   std::string& reason, const SharingTrial& trial, const Monitor& monitor) {
  if (!info.gl_sharing) {
    reason = "the driver lacks cl_khr_gl_sharing";
    return std::nullopt;
  }
  try {
    return pair_shared(info, programs, make_context_sharing(compositor), {}, trial, monitor);
  } catch (const std::exception&) {
    monitor.heartbeat->throw_if_halted();
    reason = "no sharing with the compositor's GPU: " + current_failure();
  }
  try {
    return pair_shared(info, programs, make_context_on(identity_of(info)),
                       {.gl_renderer = {}, .layer_path = LayerPath::readback, .fallback = reason}, trial,
                       monitor);
  } catch (const std::exception&) {
    monitor.heartbeat->throw_if_halted();
    reason += "; none with its own: " + current_failure();
  }
  return std::nullopt;
}

}  // namespace

std::unique_ptr<Device> share_and_prove(const DeviceInfo& info, ProgramCache& programs, const GlContext& gl,
                                        const Monitor& monitor) {
  const NativeGl native = gl.native();
  constexpr std::array displays{CL_GLX_DISPLAY_KHR, CL_EGL_DISPLAY_KHR, CL_WGL_HDC_KHR};
  auto device = share_with_gl(info, programs, displays.at(static_cast<std::size_t>(native.api)),
                              native.display, native.context, monitor);
  prove_sharing(*device);
  return device;
}

Pairing pair_contexts(const DeviceInfo& info, ProgramCache& programs,
                      const std::optional<NativeGl>& compositor, std::optional<BufferPath> forced,
                      const SharingTrial& trial, const Monitor& monitor) {
  const auto make_device = [&] {
    return std::make_unique<Device>(info, programs, std::vector<cl_context_properties>(), monitor);
  };
  if (!compositor) return {nullptr, make_device(), std::nullopt};

  const PairingTurn turn(monitor.heartbeat);
  std::string reason = "chosen with " + option_name("interop");
  if (!forced || forced == BufferPath::shared) {
    if (auto pairing = try_sharing(info, programs, *compositor, reason, trial, monitor))
      return std::move(*pairing);
    if (forced)
      throw std::runtime_error(fmt::format("{} cannot work ({}); use {}", option_name("interop", "shared"),
                                           reason, option_name("interop", "auto")));
  }
  if (forced == BufferPath::mapped && !info.host_memory) {
    throw std::runtime_error(fmt::format("{} needs a device that shares the host's memory; use {}",
                                         option_name("interop", "mapped"), option_name("interop", "auto")));
  }
  Pairing pairing;
  pairing.gl = make_context_sharing(*compositor);
  pairing.device = make_device();
  pairing.route = {current_gl_renderer(),
                   forced.value_or(info.host_memory ? BufferPath::mapped : BufferPath::staged),
                   LayerPath::texture, reason};
  return pairing;
}

}  // namespace polyglow
