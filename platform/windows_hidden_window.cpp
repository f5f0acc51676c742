#include <windows.h>

#include <future>
#include <system_error>

#include "platform/hidden_window.hpp"

namespace polyglow {
namespace {

constexpr UINT end_message = WM_APP;

LRESULT CALLBACK answer_message(HWND window, UINT message, WPARAM first, LPARAM second) {
  // WM_CLOSE is ignored, since only the window's owner may destroy it.
  return message == WM_CLOSE ? 0 : DefWindowProcW(window, message, first, second);
}

void serve_window(std::promise<void*> made) {
  WNDCLASSW kind{};
  kind.style = CS_OWNDC;
  kind.lpfnWndProc = answer_message;
  kind.hInstance = GetModuleHandleW(nullptr);
  kind.lpszClassName = L"PolyglowSurface";
  RegisterClassW(&kind);
  HWND window = CreateWindowExW(0, kind.lpszClassName, L"", WS_POPUP, 0, 0, 1, 1, nullptr, nullptr,
                                kind.hInstance, nullptr);
  if (window == nullptr) {
    return made.set_exception(std::make_exception_ptr(
        std::system_error(static_cast<int>(GetLastError()), std::system_category(), "CreateWindowExW")));
  }
  made.set_value(window);
  for (MSG message{}; GetMessageW(&message, nullptr, 0, 0) > 0 && message.message != end_message;)
    DispatchMessageW(&message);
  DestroyWindow(window);
}

}  // namespace

HiddenWindow::HiddenWindow() {
  std::promise<void*> made;
  std::future<void*> window = made.get_future();
  thread_ = std::jthread(serve_window, std::move(made));
  handle_ = window.get();
}

HiddenWindow::~HiddenWindow() {
  PostMessageW(static_cast<HWND>(handle_), end_message, 0, 0);
}

}  // namespace polyglow
