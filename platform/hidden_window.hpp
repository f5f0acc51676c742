// For Windows only.
#pragma once

#include <thread>

namespace polyglow {

/// A window that is never shown, as a surface for OpenGL. A thread of its own answers its messages: a program
/// that broadcasts one waits for every window, however long the window's user is busy.
class HiddenWindow {
 public:
  /// Throws if Windows refuses.
  HiddenWindow();
  HiddenWindow(const HiddenWindow&) = delete;
  HiddenWindow& operator=(const HiddenWindow&) = delete;
  ~HiddenWindow();

  /// The HWND. The window has its own device context, which any one thread may use.
  [[nodiscard]] void* handle() const { return handle_; }

 private:
  void* handle_ = nullptr;
  std::jthread thread_;
};

}  // namespace polyglow
