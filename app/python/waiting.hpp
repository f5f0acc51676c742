#pragma once

#include <stop_token>

#include "app/python/binding.hpp"

namespace polyglow::python {

/// Calls `work(stop, while_waiting)` without the GIL. The work must call `while_waiting` on this thread now
/// and then. That runs Python's signal handlers and `on_wait`. If either raises, as Ctrl-C does, the work is
/// asked to stop, and the exception is raised once it has.
template <typename Work>
void without_gil(const Work& work, const std::function<void()>& on_wait = {}) {
  const std::stop_source stop;
  std::exception_ptr raised;
  const auto while_waiting = [&] {
    if (raised) return;
    const nb::gil_scoped_acquire acquired;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (on_wait) on_wait();
    } catch (...) {
      raised = std::current_exception();
      stop.request_stop();
    }
  };
  try {
    const nb::gil_scoped_release released;
    work(stop.get_token(), std::function<void()>(while_waiting));
  } catch (...) {
    if (!raised) throw;
  }
  if (raised) std::rethrow_exception(raised);
}

}  // namespace polyglow::python
