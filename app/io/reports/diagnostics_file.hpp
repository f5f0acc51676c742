#pragma once

#include <optional>
#include <vector>

#include "app/io/files/output_file.hpp"
#include "app/io/reports/analysis_report.hpp"
#include "compute/model/physics/diagnostics.hpp"

namespace polyglow {

struct DiagnosticsRow {
  std::uint64_t step = 0;
  double time = 0;
  double kinetic = 0;
  double potential = 0;
  std::string text{};  ///< The whole row, with its line end.
};

/// Returns the names of the usual columns and of those further ones, with commas between them.
std::string diagnostics_heading(const NamedValues& more);

/// Returns the complete rows of a diagnostics file. The list is empty if the file is absent or empty. Returns
/// nothing if it has another heading.
std::optional<std::vector<DiagnosticsRow>> read_diagnostics(
    const std::filesystem::path& path, std::string_view heading = diagnostics_heading({}));

/// Writes a CSV of a run's energy, momenta, centre and Lagrangian radii, with a row for each sampled step.
/// Each row is in the file as soon as it is added.
class DiagnosticsFile {
 public:
  /// The file starts with the `kept` rows up to `first_step`. Later ones are replaced as the run reaches
  /// them, and the destructor puts back those that it has not reached.
  DiagnosticsFile(const std::filesystem::path& path, std::vector<DiagnosticsRow> kept,
                  std::uint64_t first_step, std::string_view heading);
  DiagnosticsFile(const DiagnosticsFile&) = delete;
  DiagnosticsFile& operator=(const DiagnosticsFile&) = delete;
  ~DiagnosticsFile();

  /// Adds a row, unless the last row is already of this step.
  void add(std::uint64_t step, double time, const Totals& totals, const Structure& structure,
           const NamedValues& more);

 private:
  OutputFile file_;
  std::vector<DiagnosticsRow> later_;
  std::optional<std::uint64_t> last_step_;
};

}  // namespace polyglow
