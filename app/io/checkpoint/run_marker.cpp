#include "app/io/checkpoint/run_marker.hpp"

#include <fmt/format.h>

#include <fstream>

#include "app/io/files/output_file.hpp"

namespace polyglow {

Lineage read_run_marker(const std::filesystem::path& output) {
  std::ifstream file(hidden_beside(output, "run"));
  file.imbue(std::locale::classic());
  Lineage lineage;
  for (RunSegment segment; file >> segment.first_step >> segment.input >> segment.parameters;)
    lineage.push_back(segment);
  return lineage;
}

void write_run_marker(const std::filesystem::path& output, const Lineage& lineage) {
  const std::filesystem::path path = hidden_beside(output, "run");
  write_together({&path, 1}, [&](OutputFile& file, std::size_t) {
    for (const RunSegment& segment : lineage)
      file.write(fmt::format("{} {} {}\n", segment.first_step, segment.input, segment.parameters));
  });
}

}  // namespace polyglow
