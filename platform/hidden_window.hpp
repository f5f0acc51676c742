// This class exists only on Windows.
#pragma once

#include <thread>

namespace polyglow {

/// A window that is never shown, and serves as a surface for OpenGL. A thread of its own answers its
/// messages, because a program that broadcasts a message waits for every window, however busy the window's
/// owner is.
class HiddenWindow {
 public:
  /// Throws if Windows refuses.
  HiddenWindow();
  HiddenWindow(const HiddenWindow&) = delete;
  HiddenWindow& operator=(const HiddenWindow&) = delete;
  ~HiddenWindow();

  /// Returns the HWND. The window has its own device context, which any one thread may use.
  [[nodiscard]] void* handle() const { return handle_; }

 private:
  void* handle_ = nullptr;
  std::jthread thread_;
};

}  // namespace polyglow
