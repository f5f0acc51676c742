#include "app/io/diagnostics_file.hpp"

#include <fmt/ranges.h>

#include <charconv>
#include <fstream>

namespace polyglow {
namespace {

constexpr std::string_view heading =
    "step,time,kinetic,potential,energy,px,py,pz,lx,ly,lz,cx,cy,cz,r10,r25,r50,r75,r90";
constexpr std::array fractions{0.1, 0.25, 0.5, 0.75, 0.9};

}  // namespace

DiagnosticsFile::DiagnosticsFile(const std::filesystem::path& path, std::uint64_t first_step) : file_(path) {
  file_.write(fmt::format("{}\n", heading));
  if (first_step == 0 || file_.draft().empty()) return;
  std::ifstream earlier(path);
  std::string line;
  if (!std::getline(earlier, line) || line != heading) return;
  // A last line with no end was cut off.
  while (std::getline(earlier, line) && !earlier.eof()) {
    std::uint64_t step = first_step;
    std::from_chars(line.data(), line.data() + line.size(), step);
    if (step < first_step) file_.write(line + '\n');
  }
}

void DiagnosticsFile::add(std::uint64_t step, double time, const Totals& totals, const Particles& particles) {
  const glm::dvec3& p = totals.momentum;
  const glm::dvec3 l = bulk_of(particles).angular_momentum;
  const glm::dvec3 c = density_centre(particles);
  file_.write(fmt::format("{},{},{}\n", step,
                          fmt::join(std::array{time, totals.kinetic, totals.potential, totals.energy(), p.x,
                                               p.y, p.z, l.x, l.y, l.z, c.x, c.y, c.z},
                                    ","),
                          fmt::join(lagrangian_radii(particles, c, fractions), ",")));
  file_.commit();
}

}  // namespace polyglow
