// Contexts on Windows, which has no EGL and chooses the GPU of every context itself.
#include <GL/glew.h>
#include <GL/wglew.h>
#include <fmt/format.h>

#include <mutex>
#include <stdexcept>

#include "platform/hidden_window.hpp"
#include "render/desktop_context.hpp"
#include "render/egl_context.hpp"

namespace polyglow {
namespace {

[[noreturn]] void fail_in(const char* call) {
  throw std::runtime_error(fmt::format("{} failed (Windows error {:#x})", call, GetLastError()));
}

/// Makes a 3.3 core context. Some context must already be current.
HGLRC create_core_context(HDC surface, HGLRC share) {
  const auto create = reinterpret_cast<PFNWGLCREATECONTEXTATTRIBSARBPROC>(
      reinterpret_cast<void (*)()>(wglGetProcAddress("wglCreateContextAttribsARB")));
  if (create == nullptr)
    throw std::runtime_error("WGL cannot make an OpenGL 3.3 context; install your GPU's driver");
  constexpr std::array version{
      WGL_CONTEXT_MAJOR_VERSION_ARB,    3, WGL_CONTEXT_MINOR_VERSION_ARB, 3, WGL_CONTEXT_PROFILE_MASK_ARB,
      WGL_CONTEXT_CORE_PROFILE_BIT_ARB, 0};
  // Drivers fail when two threads join one share group at once.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  HGLRC context = create(surface, share, version.data());
  if (context == nullptr) fail_in("wglCreateContextAttribsARB");
  return context;
}

class WglContext final : public GlContext {
 public:
  ~WglContext() override {
    wglMakeCurrent(nullptr, nullptr);
    for (HGLRC context : {anchor_, context_, plain_}) {
      if (context != nullptr) wglDeleteContext(context);
    }
  }

  /// This is separate from the constructor, so that the destructor cleans up after a failure.
  void start(const NativeGl& other, GlLevel level) {
    open_surface(static_cast<HDC>(other.display));
    plain_ = wglCreateContext(surface_);
    if (plain_ == nullptr || wglMakeCurrent(surface_, plain_) == FALSE) fail_in("wglCreateContext");
    if (level == GlLevel::any) return;
    context_ = create_core_context(surface_, static_cast<HGLRC>(other.anchor));
    if (other.anchor == nullptr) anchor_ = create_core_context(surface_, context_);
    if (wglMakeCurrent(surface_, context_) == FALSE) fail_in("wglMakeCurrent");
    load_gl();
  }

  [[nodiscard]] NativeGl native() const override { return {GlApi::wgl, surface_, context_, anchor_}; }

 private:
  /// Takes the pixel format of `model`, if there is one, since contexts that share need the same format.
  void open_surface(HDC model) {
    surface_ = GetDC(static_cast<HWND>(window_.handle()));
    PIXELFORMATDESCRIPTOR wanted{};
    wanted.nSize = sizeof wanted;
    wanted.nVersion = 1;
    wanted.dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER;
    wanted.cColorBits = 32;
    const int format = model != nullptr ? GetPixelFormat(model) : ChoosePixelFormat(surface_, &wanted);
    if (SetPixelFormat(surface_, format, &wanted) == FALSE) fail_in("SetPixelFormat");
  }

  HiddenWindow window_;
  HDC surface_ = nullptr;
  HGLRC plain_ = nullptr;
  HGLRC context_ = nullptr;
  HGLRC anchor_ = nullptr;
};

}  // namespace

/// Only the main thread calls this, for the window's context, which lasts as long as the process.
NativeGl current_desktop_context() {
  static NativeGl last;
  HDC surface = wglGetCurrentDC();
  if (HGLRC context = wglGetCurrentContext(); context != last.context)
    last = {GlApi::wgl, surface, context,
            context != nullptr ? create_core_context(surface, context) : nullptr};
  return last;
}

std::unique_ptr<GlContext> make_desktop_context(GlLevel level) {
  auto context = std::make_unique<WglContext>();
  context->start({}, level);
  return context;
}

std::unique_ptr<GlContext> make_desktop_context_sharing(const NativeGl& other) {
  auto context = std::make_unique<WglContext>();
  context->start(other, GlLevel::required);
  return context;
}

NativeGl current_egl_context() {
  return {};
}

std::unique_ptr<GlContext> make_egl_context_on(const GpuIdentity& /*gpu*/) {
  throw std::runtime_error("Windows has no EGL, and chooses the GPU of a context itself");
}

std::unique_ptr<GlContext> make_egl_context_sharing(const NativeGl& /*other*/) {
  return make_egl_context_on({});
}

std::unique_ptr<GlContext> make_egl_context_near(const GpuIdentity& gpu, GlLevel /*level*/) {
  return make_egl_context_on(gpu);
}

}  // namespace polyglow
