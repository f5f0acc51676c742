#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace polyglow {

/// Another program, whose output is collected. It is killed if it still runs at the end.
class Subprocess {
 public:
  struct Ending {
    int status = 0;
    int signal = 0;  ///< That killed it, or 0.
  };

  /// The first argument is the program's path, or its name on the PATH. `environment` adds to this process's.
  /// One that is `fed` reads what feed() gives it, and does not hear the terminal's interrupt.
  explicit Subprocess(const std::vector<std::string>& arguments,
                      const std::map<std::string, std::string>& environment = {}, bool fed = false);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  /// Collects output until it ends, or for that long. Returns how it ended, if it has.
  std::optional<Ending> wait(double seconds);
  /// Returns how many of the bytes it took within that time, or nothing if it takes no more.
  std::optional<std::size_t> feed(std::span<const std::uint8_t> bytes, double seconds);
  void end_feed() const;
  /// Asks it to end.
  void interrupt() const;

  [[nodiscard]] const std::string& out() const { return streams_[0].text; }
  [[nodiscard]] const std::string& err() const { return streams_[1].text; }

 private:
  struct Stream {
    Stream() = default;
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream();

    void add(std::string_view bytes);

    int descriptor = -1;
    std::string text;
  };
  static std::vector<std::string> environment_with(const std::map<std::string, std::string>& added);
  /// Returns whether there was anything to read.
  bool collect(int milliseconds);
  [[nodiscard]] std::optional<Ending> reap() const;

  std::array<Stream, 2> streams_;
  mutable Stream input_;
  int id_ = -1;
  void* process_ = nullptr;  ///< Its handle, on Windows.
  std::optional<Ending> ending_;
};

/// A path that starts this very program again.
std::string own_program();

/// The last line with anything on it.
std::string last_line(std::string_view text);

}  // namespace polyglow
