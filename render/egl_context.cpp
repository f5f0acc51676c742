// A device has one EGLDisplay for the whole process, and one eglTerminate ends it for every user. So displays
// are initialised on demand and never terminated.
#include "render/egl_context.hpp"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <vector>

namespace polyglow {
namespace {

[[noreturn]] void fail(const char* call) {
  throw std::runtime_error(fmt::format("{} failed (EGL status {:#x})", call, eglGetError()));
}

template <typename Function>
Function extension(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

class EglContext final : public GlContext {
 public:
  explicit EglContext(EGLDisplay display) : display_(display) {}

  ~EglContext() override {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (context_ != EGL_NO_CONTEXT) eglDestroyContext(display_, context_);
    if (surface_ != EGL_NO_SURFACE) eglDestroySurface(display_, surface_);
    eglReleaseThread();
  }

  /// This is separate from the constructor, so that the destructor cleans up after a failure.
  void start(EGLContext share, GlLevel level = GlLevel::required) {
    if (eglBindAPI(EGL_OPENGL_API) == EGL_FALSE) fail("eglBindAPI");
    // Wayland's displays have no pbuffers, and take a context with no surface instead.
    EGLConfig config = choose_config(EGL_PBUFFER_BIT);
    if (config != nullptr) {
      constexpr std::array<EGLint, 5> size{EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE};
      surface_ = eglCreatePbufferSurface(display_, config, size.data());
    } else {
      config = choose_config(0);
    }
    constexpr std::array<EGLint, 7> version{EGL_CONTEXT_MAJOR_VERSION,
                                            3,
                                            EGL_CONTEXT_MINOR_VERSION,
                                            3,
                                            EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                            EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                            EGL_NONE};
    context_ =
        eglCreateContext(display_, config, share, level == GlLevel::required ? version.data() : nullptr);
    if (context_ == EGL_NO_CONTEXT) fail("eglCreateContext");
    if (eglMakeCurrent(display_, surface_, surface_, context_) == EGL_FALSE) fail("eglMakeCurrent");
    load_gl();
  }

  [[nodiscard]] NativeGl native() const override { return {GlApi::egl, display_, context_}; }

 private:
  [[nodiscard]] EGLConfig choose_config(EGLint surfaces) const {
    const std::array<EGLint, 5> wanted{EGL_SURFACE_TYPE, surfaces, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                                       EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    eglChooseConfig(display_, wanted.data(), &config, 1, &count);
    return count > 0 ? config : nullptr;
  }

  EGLDisplay display_;
  EGLContext context_ = EGL_NO_CONTEXT;
  EGLSurface surface_ = EGL_NO_SURFACE;
};

std::vector<EGLDeviceEXT> egl_devices() {
  const auto query = extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  EGLint count = 0;
  if (query == nullptr || query(0, nullptr, &count) == EGL_FALSE || count == 0) return {};
  std::vector<EGLDeviceEXT> devices(static_cast<std::size_t>(count));
  query(count, devices.data(), &count);
  devices.resize(static_cast<std::size_t>(count));
  return devices;
}

GpuIdentity identify(EGLDeviceEXT device) {
  GpuIdentity identity;
  const auto text = extension<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT");
  const char* extensions = text != nullptr ? text(device, EGL_EXTENSIONS) : nullptr;
  if (extensions == nullptr) return identity;
  const auto has = [&](const char* name) {
    return std::string_view(extensions).find(name) != std::string::npos;
  };

  identity.software = has("EGL_MESA_device_software");
  const auto binary = extension<PFNEGLQUERYDEVICEBINARYEXTPROC>("eglQueryDeviceBinaryEXT");
  std::array<std::uint8_t, 16> uuid{};
  EGLint size = 0;
  if (has("EGL_EXT_device_persistent_id") && binary != nullptr &&
      binary(device, EGL_DEVICE_UUID_EXT, uuid.size(), uuid.data(), &size) == EGL_TRUE) {
    identity.uuid = uuid;
  }
  if (const char* node = has("EGL_EXT_device_drm") ? text(device, EGL_DRM_DEVICE_FILE_EXT) : nullptr) {
    std::error_code unknown;
    const auto link = "/sys/class/drm" / std::filesystem::path(node).filename() / "device";
    identity.pci_address = std::filesystem::canonical(link, unknown).filename().string();
  }
  return identity;
}

std::optional<std::size_t> find_device(const std::vector<EGLDeviceEXT>& devices, const GpuIdentity& gpu) {
  std::vector<GpuIdentity> identities(devices.size());
  std::transform(devices.begin(), devices.end(), identities.begin(), identify);
  return find_gpu(identities, gpu);
}

/// A device has one display for the whole process, so one thread at a time opens it, and none terminates it.
EGLDisplay open_display(EGLDeviceEXT device) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE) fail("eglInitialize");
  return display;
}

std::unique_ptr<GlContext> context_on(EGLDeviceEXT device, GlLevel level = GlLevel::required) {
  auto context = std::make_unique<EglContext>(open_display(device));
  context->start(EGL_NO_CONTEXT, level);
  return context;
}

}  // namespace

NativeGl current_egl_context() {
  return {GlApi::egl, eglGetCurrentDisplay(), eglGetCurrentContext()};
}

std::unique_ptr<GlContext> make_egl_context_sharing(const NativeGl& other) {
  auto context = std::make_unique<EglContext>(other.display);
  context->start(other.context);
  return context;
}

std::unique_ptr<GlContext> make_egl_context_on(const GpuIdentity& gpu) {
  const std::vector<EGLDeviceEXT> devices = egl_devices();
  const auto match = find_device(devices, gpu);
  if (!match) throw std::runtime_error("EGL has no device with its UUID or PCI address");
  return context_on(devices[*match]);
}

std::unique_ptr<GlContext> make_egl_context_near(const GpuIdentity& gpu, GlLevel level) {
  std::vector<EGLDeviceEXT> devices = egl_devices();
  if (const auto match = find_device(devices, gpu)) std::swap(devices.front(), devices[*match]);
  std::string reason = "EGL offers no device";
  for (EGLDeviceEXT device : devices) {
    try {
      return context_on(device, level);
    } catch (const std::runtime_error& error) {
      reason = error.what();
    }
  }
  throw std::runtime_error(fmt::format(
      "cannot draw: {}. Install your GPU's OpenGL driver, or libegl-mesa0 and libgl1-mesa-dri.", reason));
}

}  // namespace polyglow
