#pragma once

#include <mutex>
#include <set>

#include "app/io/files/output_file.hpp"
#include "compute/model/span.hpp"

namespace polyglow {

/// Writes Chrome's trace format, which Perfetto opens. Each worker is shown as a process, with a thread for
/// each track. Any thread may call it.
class TraceFile {
 public:
  /// Viewers fail on larger files.
  static constexpr std::size_t most_spans = 2'000'000;

  /// `device_names` is indexed by the device's number.
  TraceFile(const std::filesystem::path& path, std::vector<std::string> device_names);

  /// Adds a span. A failure to write is not thrown here, but by finish().
  void add(std::size_t worker, std::size_t device, const Span& span);
  /// Completes the file, and ignores later spans. Returns how many spans were dropped for being over the
  /// limit.
  std::size_t finish();

 private:
  void name_process(std::size_t process, std::size_t worker, std::size_t device);

  std::mutex mutex_;
  OutputFile file_;
  std::vector<std::string> device_names_;
  std::set<std::size_t> processes_;
  Span::Clock::time_point start_ = Span::Clock::now();
  std::size_t spans_ = 0;
  bool finished_ = false;
  std::exception_ptr failure_;
};

}  // namespace polyglow
