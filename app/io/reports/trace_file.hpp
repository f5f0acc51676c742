#pragma once

#include <mutex>
#include <set>

#include "app/io/files/output_file.hpp"
#include "compute/model/span.hpp"

namespace polyglow {

/// Chrome's trace format, which Perfetto opens: a process for each worker, with a thread for each track.
/// Any thread may call it.
class TraceFile {
 public:
  /// Viewers fail on larger files.
  static constexpr std::size_t most_spans = 2'000'000;

  /// `device_names` are by index.
  TraceFile(const std::filesystem::path& path, std::vector<std::string> device_names);

  /// Never throws: a failure waits for finish().
  void add(std::size_t worker, std::size_t device, const Span& span);
  /// Puts the file in place, and ignores later spans. Returns how many it had no room for.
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
