#include "app/engine/forces/force_rows.hpp"

#include <cstring>

#include "app/engine/failure.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/parallel.hpp"

namespace polyglow {
namespace {

template <typename Row>
void pack_as(const ForceProblem& problem, const Units& units, std::byte* rows) {
  for_each_run(problem.rows(), [&](Share run) {
    // The loop reads copies, which the compiler knows that no row overwrites. Units are powers of two, so
    // their inverses are exact.
    const ForceProblem own = problem;
    const glm::dvec3 origin = units.origin;
    const double per_length = 1 / units.length;
    const double per_mass = 1 / units.mass;
    for (std::size_t row = run.first; row < run.end(); ++row) {
      const Row packed((own.position(row) - origin) * per_length, own.mass(row) * per_mass);
      std::memcpy(rows + row * sizeof packed, &packed, sizeof packed);
    }
  });
}

template <typename Row>
void unpack_as(std::span<const std::byte> rows, const HostState* order, const Units& units, std::size_t first,
               const ForceArrays& out) {
  for_each_run(rows.size() / sizeof(Row), [&](Share run) {
    const glm::dvec4 unit(glm::dvec3(units.acceleration()), units.potential());
    bool finite = true;
    for (std::size_t row = run.first; row < run.end(); ++row) {
      const std::size_t index = order != nullptr ? order->input_index(row) : row;
      if (index < first) continue;
      Row packed;
      std::memcpy(&packed, &rows[row * sizeof packed], sizeof packed);
      const glm::dvec4 force = glm::dvec4(packed) * unit;
      finite = finite && std::isfinite(force.x + force.y + force.z + force.w);
      if (!out.potentials.empty()) out.potentials[index - first] = force.w;
      if (!out.accelerations.empty())
        std::memcpy(&out.accelerations[3 * (index - first)], &force, sizeof(glm::dvec3));
    }
    if (!finite)
      throw NotFinite("a force overflowed, most likely because two particles nearly coincide; give a " +
                      option_name("softening"));
  });
}

}  // namespace

void pack_positions(const ForceProblem& problem, const Units& units, Precision precision,
                    std::span<std::byte> rows) {
  (precision == Precision::fp64 ? pack_as<glm::dvec4> : pack_as<glm::vec4>)(problem, units, rows.data());
}

void unpack_forces(std::span<const std::byte> rows, const HostState* order, const Units& units,
                   Precision precision, std::size_t first, const ForceArrays& out) {
  (precision == Precision::fp64 ? unpack_as<glm::dvec4> : unpack_as<glm::vec4>)(rows, order, units, first,
                                                                                out);
}

}  // namespace polyglow
