#include "app/ui/panels/external_forces_panel.hpp"

#include <fmt/format.h>

#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/model/physics/field_potentials.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

/// Draws a field, an obstacle or the nozzle, and returns whether the user asked to remove it.
bool draw_object(Interface& ui, const std::string& name, std::string_view title,
                 const std::vector<Property>& properties) {
  row_label(ui, as_label(title).c_str());
  const bool removed = ui.button("remove " + name, "Remove", "Go on without it");
  for (const Property& property : properties) {
    number_fields(ui,
                  {fmt::format("{} {}", name, property.key), as_label(property.key).c_str(), property.help},
                  property.values);
  }
  return removed;
}

template <typename Object, typename Kind>
void draw_objects(Interface& ui, const char* noun, std::vector<Object>& objects, Kind Object::*kind) {
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (draw_object(ui, fmt::format("{} {}", noun, i + 1), name_of(objects[i].*kind),
                    properties_of(objects[i])))
      objects.erase(objects.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

/// Adds a field or an obstacle of about the system's size and mass. `kind` counts the field models, and then
/// the shapes.
void add_object(const ViewContext& context, std::size_t kind, Parameters& wanted) {
  const std::vector<glm::dvec3>& points = *context.status.landmarks;
  const glm::dvec3 middle = median(points);
  const double radius = enclosing_radius(points, middle, 0.8);
  const double size = radius > 0 ? round_to_two_digits(radius) : 1;
  const double own_mass = context.frame->info->palette->mass;
  const double mass = own_mass > 0 ? round_to_two_digits(own_mass) : 1;
  const glm::dvec3 centre = glm::round(middle / size) * size + 0.0;
  if (kind >= analytic_field_names.size()) {
    const auto shape = static_cast<Shape>(kind - analytic_field_names.size());
    Obstacle& obstacle =
        wanted.external_forces.obstacles.emplace_back(Obstacle{shape, centre - glm::dvec3(0, 0, size)});
    if (shape == Shape::sphere) obstacle.radius = size / 2;
    return;
  }
  ExternalField& field = wanted.external_forces.fields.emplace_back(
      field_of_size(field_model_named(analytic_field_names.at(kind)), size, mass,
                    wanted.gravitational_constant, context.input_info.units.physical.has_value()));
  if (field.model != FieldModel::uniform) field.position = centre;
}

}  // namespace

void draw_user_force(const ViewContext& context) {
  const std::optional<UserForce>& force = context.status.parameters.external_forces.force;
  if (!force) return;
  section("Your force");
  if (!force->file.empty())
    faint_text(fmt::format("Saving {} reloads it.", std::filesystem::path(force->file).filename().string()));
  for (const ForceParameter& parameter : force->parameters) {
    // The run reports a new value only some steps later, and the slider must not jump back meanwhile.
    const std::string name = "parameter " + parameter.name;
    std::map<std::string, double>& pending = context.ui.typed();
    double value = pending.contains(name) ? pending[name] : parameter.value;
    if (value == parameter.value) pending.erase(name);
    if (slider(context.ui, {name, parameter.name.c_str(), "Drag it, or click with Ctrl to type"}, value,
               {std::min(parameter.low, value), std::max(parameter.high, value)}, "%.4g",
               ImGuiSliderFlags_NoRoundToFormat))
      context.run.set_force_parameter(parameter.name, pending[name] = value);
  }
}

void draw_external_forces(const ViewContext& context, Parameters& wanted) {
  Interface& ui = context.ui;
  auto& [fields, obstacles, nozzle, force] = wanted.external_forces;
  draw_objects(ui, "field", fields, &ExternalField::model);
  draw_objects(ui, "obstacle", obstacles, &Obstacle::shape);
  if (nozzle && draw_object(ui, "nozzle", "nozzle", properties_of(*nozzle))) nozzle.reset();

  std::array<std::string_view, 1 + analytic_field_names.size() + shape_names.size()> kinds{
      "a field or an obstacle"};
  std::ranges::copy(shape_names, std::ranges::copy(analytic_field_names, kinds.begin() + 1).out);
  std::size_t kind = 0;
  if (combo(ui, {"add", "Add", "It starts at about the size of the system"}, kind, kinds) && context.frame &&
      context.status.landmarks)
    add_object(context, kind - 1, wanted);
}

}  // namespace polyglow
