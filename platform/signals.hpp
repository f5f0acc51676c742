// The signals that ask a process to stop.
#pragma once

#include <functional>
#include <optional>
#include <span>

namespace polyglow {

/// Returns SIGINT and SIGTERM, and on POSIX systems also SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU and SIGPIPE.
std::span<const int> stop_signals();

/// Returns SIGPIPE on systems where writing to a closed pipe raises it.
std::optional<int> closed_pipe_signal();

/// Calls `action` so that a write to a closed pipe, on this thread, fails and raises no SIGPIPE. `action`
/// must not throw.
void without_pipe_signal(const std::function<void()>& action);

/// Returns whether the process was started with this signal ignored on purpose, as nohup does with SIGHUP.
/// Drivers' compilers set handlers of their own, so the first call must come before any driver is loaded.
bool ignored_at_start(int number);

/// Returns whether this signal means that a user or the system ended a process, as opposed to a crash.
bool comes_from_outside(int number);

}  // namespace polyglow
