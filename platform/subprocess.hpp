#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace polyglow {

/// Runs another program, with no shell, and collects its output. The destructor kills the program if it is
/// still running. Any thread may use the object, but only one at a time.
class Subprocess {
 public:
  struct Ending {
    int status = 0;
    int signal = 0;  ///< The signal or Windows exception that killed it, or 0.
  };

  /// The first argument is the program's path, or its name on the PATH. The child gets environment_entries(),
  /// with `environment` added. If `fed` is set, its standard input is what feed() gives it, and the
  /// terminal's Ctrl+C does not reach it. Throws std::system_error if the program cannot be started.
  explicit Subprocess(const std::vector<std::string>& arguments,
                      const std::map<std::string, std::string>& environment = {}, bool fed = false);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  /// Collects output until the child ends or the time is up. Returns how it ended, if it has.
  std::optional<Ending> wait(double seconds);
  /// Does the same, but also returns as soon as the child has written to its standard output.
  std::optional<Ending> wait_for_output(double seconds);
  /// Queues the first of the bytes for the child's standard input, and returns how many. That is 0 if the
  /// child has not read the previous ones within `seconds`. Returns nothing once the child has closed its
  /// input.
  std::optional<std::size_t> feed(std::span<const std::uint8_t> bytes, double seconds);
  /// Closes the child's standard input after the queued bytes, which wait() goes on sending.
  void end_feed();
  /// Sends SIGTERM. On Windows, this ends the child at once.
  void interrupt();

  /// The child's standard output and standard error so far, without carriage returns. Only the last few
  /// megabytes are kept.
  [[nodiscard]] const std::string& out() const;
  [[nodiscard]] const std::string& err() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Shows a folder in the desktop's file manager, which outlives this program. Throws std::system_error if
/// that cannot be started.
void show_folder(const std::filesystem::path& folder);

/// Returns a path that starts this same program again.
std::string own_program();

/// Returns the last line of the text that is not blank.
std::string last_line(std::string_view text);

}  // namespace polyglow
