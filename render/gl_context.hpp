#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace polyglow {

enum class GlApi : std::uint8_t { glx, egl, wgl };  ///< Asking for GLX or WGL gives whichever the system has.

#ifdef _WIN32
inline constexpr bool has_egl = false;
#else
inline constexpr bool has_egl = true;
#endif

enum class GlLevel : std::uint8_t {
  required,  ///< OpenGL 3.3 core.
  any,       ///< Any version, which is good only for asking what the driver offers.
};

/// A context's handles, as plain values that any thread may hold.
struct NativeGl {
  GlApi api = GlApi::egl;
  void* display = nullptr;
  void* context = nullptr;
  /// A context of the same share group that is never current. WGL may refuse to share with a context that is
  /// current on another thread, so workers share with this one.
  void* anchor = nullptr;
};

/// What identifies a processor across APIs. Names and indices do not, since two cards of one model have the
/// same name.
struct GpuIdentity {
  std::optional<std::array<std::uint8_t, 16>> uuid;
  std::string pci_address;
  bool software = false;  ///< It is the CPU, whose OpenGL is a software rasteriser.
};

/// An OpenGL 3.3 core context with no window. It is current on the thread that made it for its whole life, so
/// a thread has one at a time.
class GlContext {
 public:
  GlContext() = default;
  GlContext(const GlContext&) = delete;
  GlContext& operator=(const GlContext&) = delete;
  virtual ~GlContext() = default;

  [[nodiscard]] virtual NativeGl native() const = 0;
};

// Each of these throws with the reason if there can be no such context.

std::unique_ptr<GlContext> make_context_sharing(const NativeGl& other);
std::unique_ptr<GlContext> make_context_on(const GpuIdentity& gpu);
/// Makes a context for a compositor with no window. With no `api` it uses GLX if there is an X display, since
/// NVIDIA shares with OpenCL only there. Under EGL it uses the `preferred` GPU if it can.
std::unique_ptr<GlContext> make_offscreen_context(std::optional<GlApi> api, const GpuIdentity& preferred,
                                                  GlLevel level = GlLevel::required);

/// Loads OpenGL's entry points, where the system needs that. A context must be current.
void load_gl();
NativeGl current_gl_context();
std::string current_gl_renderer();

}  // namespace polyglow
