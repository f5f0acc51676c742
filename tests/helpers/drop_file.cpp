// Drops a file on an X window as a file manager would, by the XDND protocol.
//
//   drop_file WINDOW PATH
#include <X11/Xlib.h>

#include <algorithm>
#include <array>
#include <string>

int main(int argc, char** argv) {
  Display* display = argc == 3 ? XOpenDisplay(nullptr) : nullptr;
  if (display == nullptr) return 1;
  const Window target = std::strtoul(argv[1], nullptr, 10);
  const Window source = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
  const auto atom = [&](const char* name) { return XInternAtom(display, name, False); };
  const auto send = [&](const char* message, std::array<unsigned long, 5> words) {
    XEvent event{};
    event.xclient = {ClientMessage, 0, True, display, target, atom(message), 32, {}};
    std::copy(words.begin(), words.end(), event.xclient.data.l);
    XSendEvent(display, target, False, NoEventMask, &event);
  };
  XSetSelectionOwner(display, atom("XdndSelection"), source, CurrentTime);
  constexpr unsigned long version = 5;
  send("XdndEnter", {source, version << 24U, atom("text/uri-list")});
  send("XdndDrop", {source});

  XEvent event{};
  while (event.type != SelectionRequest) XNextEvent(display, &event);
  const XSelectionRequestEvent request = event.xselectionrequest;
  const std::string list = std::string("file://") + argv[2] + "\r\n";
  XChangeProperty(display, request.requestor, request.property, request.target, 8, PropModeReplace,
                  reinterpret_cast<const unsigned char*>(list.data()), static_cast<int>(list.size()));
  event.xselection = {
      SelectionNotify,  0,           True, display, request.requestor, request.selection, request.target,
      request.property, request.time};
  XSendEvent(display, request.requestor, False, NoEventMask, &event);
  while (event.type != ClientMessage || event.xclient.message_type != atom("XdndFinished"))
    XNextEvent(display, &event);
  XCloseDisplay(display);
  return 0;
}
