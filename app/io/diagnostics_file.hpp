#pragma once

#include "app/io/output_file.hpp"
#include "compute/model/diagnostics.hpp"

namespace polyglow {

/// A CSV with a row for each look at a run. Each row is in the file as soon as it is added.
class DiagnosticsFile {
 public:
  /// A run that starts at a later step than 0 keeps the file's rows from before that step.
  DiagnosticsFile(const std::filesystem::path& path, std::uint64_t first_step);

  void add(std::uint64_t step, double time, const Totals& totals, const Particles& particles);

 private:
  OutputFile file_;
};

}  // namespace polyglow
