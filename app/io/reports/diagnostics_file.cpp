#include "app/io/reports/diagnostics_file.hpp"

#include <fmt/ranges.h>

#include <charconv>
#include <fstream>
#include <utility>

#include "app/io/text/fields.hpp"

namespace polyglow {

std::string diagnostics_heading(const NamedValues& more) {
  std::string heading = "step,time,kinetic,potential,energy,px,py,pz,lx,ly,lz,cx,cy,cz,r10,r25,r50,r75,r90";
  for (const auto& [name, value] : more) heading.append(",").append(name);
  return heading;
}

std::optional<std::vector<DiagnosticsRow>> read_diagnostics(const std::filesystem::path& path,
                                                            std::string_view heading) {
  std::vector<DiagnosticsRow> rows;
  std::ifstream file(path, std::ios::binary);
  std::string line;
  if (!std::getline(file, line)) return rows;
  if (trimmed(line, "\r") != heading) return std::nullopt;
  // A last line with no end was cut off.
  while (std::getline(file, line) && !file.eof()) {
    DiagnosticsRow row{.step = rows.empty() ? 0 : rows.back().step, .text = line + '\n'};
    const char* end = line.data() + line.size();
    const char* at = std::from_chars(line.data(), end, row.step).ptr;
    for (double* value : {&row.time, &row.kinetic, &row.potential}) {
      if (at != end) at = std::from_chars(at + 1, end, *value).ptr;
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

DiagnosticsFile::DiagnosticsFile(const std::filesystem::path& path, std::vector<DiagnosticsRow> kept,
                                 std::uint64_t first_step, std::string_view heading)
    : file_(path) {
  file_.write(fmt::format("{}\n", heading));
  for (DiagnosticsRow& row : kept) {
    if (row.step > first_step) {
      later_.push_back(std::move(row));
    } else {
      file_.write(row.text);
      last_step_ = row.step;
    }
  }
}

DiagnosticsFile::~DiagnosticsFile() {
  try {
    for (const DiagnosticsRow& row : later_) {
      if (row.step > last_step_) file_.write(row.text);
    }
    file_.flush();
  } catch (const std::exception&) {
    // The run writes these rows again when it reaches them.
    return;
  }
}

void DiagnosticsFile::add(std::uint64_t step, double time, const Totals& totals, const Structure& structure,
                          const NamedValues& more) {
  if (std::exchange(last_step_, step) == step) return file_.commit();
  const glm::dvec3& p = totals.momentum;
  const auto& [l, c, radii] = structure;
  file_.write(fmt::format("{},{},{}", step,
                          fmt::join(std::array{time, totals.kinetic, totals.potential, totals.energy(), p.x,
                                               p.y, p.z, l.x, l.y, l.z, c.x, c.y, c.z},
                                    ","),
                          fmt::join(radii, ",")));
  for (const auto& [name, value] : more) file_.write(fmt::format(",{}", value));
  file_.write("\n");
  file_.commit();
}

}  // namespace polyglow
