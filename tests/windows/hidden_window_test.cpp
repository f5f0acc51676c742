// A program for Windows, which scripts/check-windows runs under Wine.
#include "platform/hidden_window.hpp"

#include <windows.h>

#include <future>
#include <iostream>

int main() {
  HWND handle = nullptr;
  {
    const polyglow::HiddenWindow window;
    handle = static_cast<HWND>(window.handle());
    // The window's owner takes no messages meanwhile, like a worker in a long step.
    const auto answers = [&](UINT message) {
      return std::async(std::launch::async,
                        [&] {
                          return SendMessageTimeoutW(handle, message, 0, 0, SMTO_NORMAL, 30'000, nullptr) !=
                                 0;
                        })
          .get();
    };
    if (!answers(WM_SETTINGCHANGE) || !answers(WM_CLOSE) || GetDC(handle) == nullptr ||
        IsWindow(handle) == FALSE) {
      std::cerr << "The hidden window did not answer, or did not outlast, another thread's messages.\n";
      return 1;
    }
  }
  if (IsWindow(handle) == FALSE) return 0;
  std::cerr << "The hidden window outlived its owner.\n";
  return 1;
}
