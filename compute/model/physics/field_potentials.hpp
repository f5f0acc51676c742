// The potentials of the external fields.
#pragma once

#include <optional>
#include <vector>

#include "compute/model/physics/external_forces.hpp"
#include "compute/model/units/physical_units.hpp"

namespace polyglow {

/// Returns the fields with the Milky Way replaced by its four parts.
std::vector<ExternalField> elementary_fields(const std::vector<ExternalField>& fields);

/// Gives a Milky Way that has no mass or no radius those of the real one. Throws InputError if that takes
/// units, and there are none.
void size_milky_way(std::vector<ExternalField>& fields, const std::optional<PhysicalUnits>& units);

/// Returns a field that suits a system of that size and mass, as a start for a user's changes.
ExternalField field_of_size(FieldModel model, double size, double mass, double gravitational_constant,
                            bool has_units);

/// Returns the sum of the fields in double precision, which is the reference for the kernels. A uniform
/// field's potential is 0 at the origin, and a point mass with no softening exerts nothing at its own
/// position.
Force field_force(const std::vector<ExternalField>& fields, glm::dvec3 position,
                  double gravitational_constant, double time = 0);

}  // namespace polyglow
