// Breaks the rule of CL/GL sharing that its argument names, to show that the layer notices.
#include <iostream>
#include <thread>

#include "app/engine/failure.hpp"
#include "app/engine/workers/interop/pairing.hpp"
#include "compute/device/interop/handoff.hpp"
#include "render/gl_objects.hpp"

namespace polyglow {
namespace {

void work(const DeviceInfo& info, const NativeGl& compositor, std::string_view rule) {
  ProgramCache programs;
  Pairing pairing = pair_contexts(info, programs, compositor, BufferPath::shared,
                                  [](const auto&...) { return SharingOutcome{.conclusive = false}; });
  const Device& device = *pairing.device;
  GlName buffer = make_buffer(256, GL_DYNAMIC_COPY);
  cl::Kernel invert(device.build("probe.cl", Precision::fp32), "invert");
  const auto handoff = make_handoff(BufferPath::shared, device, 256, buffer.get());

  const cl::Buffer& memory = handoff->acquire();
  const auto launch = [&] { device.launch(invert, {64}, memory, std::size_t{64}); };
  launch();
  if (rule == "thread") std::jthread(launch).join();
  handoff->release();
  handoff->await();

  if (rule == "acquire") launch();
  if (rule == "gl-buffer-first") buffer = {};
  if (rule == "gl-context-first") pairing.gl.reset();
  if (rule == "cl-context-first") pairing.device.reset();
}

}  // namespace
}  // namespace polyglow

int main(int argc, char** argv) try {
  const auto devices = polyglow::list_devices();
  const auto compositor = polyglow::make_offscreen_context(polyglow::GlApi::egl,
                                                           {.uuid = {}, .pci_address = {}, .software = true});
  std::jthread(polyglow::work, devices.front(), compositor->native(), argc > 1 ? argv[1] : "").join();
  return 0;
} catch (const std::exception&) {
  std::cerr << polyglow::current_failure() << '\n';
  return 1;
}
