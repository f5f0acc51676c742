#pragma once

#include <optional>
#include <vector>

#include "app/io/files/output_file.hpp"
#include "compute/model/diagnostics.hpp"

namespace polyglow {

struct DiagnosticsRow {
  std::uint64_t step = 0;
  double time = 0;
  double kinetic = 0;
  double potential = 0;
  std::string text{};  ///< All of it, with the line's end.
};

/// The whole rows of a log: none if the file is absent or empty, and nothing if it is not a log.
std::optional<std::vector<DiagnosticsRow>> read_diagnostics(const std::filesystem::path& path);

/// A CSV with a row for each look at a run. Each row is in the file as soon as it is added.
class DiagnosticsFile {
 public:
  /// It starts with the `kept` rows up to `first_step`. Later ones give way to new rows as the run reaches
  /// them, and the rest are put back at the end.
  DiagnosticsFile(const std::filesystem::path& path, std::vector<DiagnosticsRow> kept,
                  std::uint64_t first_step);
  DiagnosticsFile(const DiagnosticsFile&) = delete;
  DiagnosticsFile& operator=(const DiagnosticsFile&) = delete;
  ~DiagnosticsFile();

  /// It leaves a kept row of the first step as it is.
  void add(std::uint64_t step, double time, const Totals& totals, const Particles& particles);

 private:
  OutputFile file_;
  std::vector<DiagnosticsRow> later_;
  std::optional<std::uint64_t> last_step_;
};

}  // namespace polyglow
