// Contexts on an X display.
#include <GL/glx.h>

#include <mutex>
#include <stdexcept>

#include "render/desktop_context.hpp"

namespace polyglow {
namespace {

/// While it lives, a failed GLX call returns instead of ending the process.
/// Xlib has one error handler for all threads, so one trap exists at a time.
class ErrorTrap {
 public:
  explicit ErrorTrap(Display* display)
      : lock_(mutex()),
        display_(display),
        previous_(XSetErrorHandler([](Display*, XErrorEvent*) { return 0; })) {}
  ~ErrorTrap() {
    XSync(display_, False);
    XSetErrorHandler(previous_);
  }

 private:
  static std::mutex& mutex() {
    static std::mutex instance;
    return instance;
  }

  std::scoped_lock<std::mutex> lock_;
  Display* display_;
  XErrorHandler previous_;
};

using Connection = std::unique_ptr<Display, decltype(&XCloseDisplay)>;

class GlxContext final : public GlContext {
 public:
  GlxContext(Display* display, Connection owned) : owned_(std::move(owned)), display_(display) {}

  ~GlxContext() override {
    const ErrorTrap trap(display_);
    if (context_ != nullptr) {
      glXMakeContextCurrent(display_, None, None, nullptr);
      glXDestroyContext(display_, context_);
    }
    if (surface_ != None) glXDestroyPbuffer(display_, surface_);
  }

  /// This is separate from the constructor, so that the destructor cleans up after a failure.
  void start(GLXContext share, GlLevel level = GlLevel::required) {
    const ErrorTrap trap(display_);
    int screen = DefaultScreen(display_);
    if (share != nullptr) glXQueryContext(display_, share, GLX_SCREEN, &screen);

    constexpr std::array<int, 5> wanted{GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_RENDER_TYPE, GLX_RGBA_BIT,
                                        None};
    int count = 0;
    const std::unique_ptr<GLXFBConfig, decltype(&XFree)> configs(
        glXChooseFBConfig(display_, screen, wanted.data(), &count), XFree);
    const auto create = reinterpret_cast<PFNGLXCREATECONTEXTATTRIBSARBPROC>(
        glXGetProcAddressARB(reinterpret_cast<const GLubyte*>("glXCreateContextAttribsARB")));
    if (!configs || count == 0 || create == nullptr)
      throw std::runtime_error("GLX offers no off-screen surface");

    constexpr std::array<int, 7> version{
        GLX_CONTEXT_MAJOR_VERSION_ARB,    3,   GLX_CONTEXT_MINOR_VERSION_ARB, 3, GLX_CONTEXT_PROFILE_MASK_ARB,
        GLX_CONTEXT_CORE_PROFILE_BIT_ARB, None};
    context_ = create(display_, *configs, share, True,
                      level == GlLevel::required ? version.data() : &version.back());
    if (context_ == nullptr) throw std::runtime_error("GLX cannot make an OpenGL 3.3 context");

    constexpr std::array<int, 5> size{GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None};
    surface_ = glXCreatePbuffer(display_, *configs, size.data());
    if (glXMakeContextCurrent(display_, surface_, surface_, context_) == False) {
      throw std::runtime_error("GLX cannot make a context current");
    }
    load_gl();
  }

  [[nodiscard]] NativeGl native() const override { return {GlApi::glx, display_, context_}; }

 private:
  Connection owned_;
  Display* display_;
  GLXContext context_ = nullptr;
  GLXPbuffer surface_ = None;
};

}  // namespace

NativeGl current_desktop_context() {
  return {GlApi::glx, glXGetCurrentDisplay(), glXGetCurrentContext()};
}

std::unique_ptr<GlContext> make_desktop_context(GlLevel level) {
  XInitThreads();
  Connection connection(XOpenDisplay(nullptr), XCloseDisplay);
  if (!connection) throw std::runtime_error("GLX needs an X display, and none can be opened");
  Display* display = connection.get();
  auto context = std::make_unique<GlxContext>(display, std::move(connection));
  context->start(nullptr, level);
  return context;
}

std::unique_ptr<GlContext> make_desktop_context_sharing(const NativeGl& other) {
  auto context =
      std::make_unique<GlxContext>(static_cast<Display*>(other.display), Connection(nullptr, XCloseDisplay));
  context->start(static_cast<GLXContext>(other.context));
  return context;
}

}  // namespace polyglow
