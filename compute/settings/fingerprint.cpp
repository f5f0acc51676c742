#include "compute/settings/fingerprint.hpp"

#include <fmt/format.h>

#include "compute/settings/setting_table.hpp"

namespace polyglow {
namespace {

double as_number(const SettingValue& value) {
  if (const auto* choice = std::get_if<ChoiceIndex>(&value)) return static_cast<double>(choice->index);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
  return std::get<double>(value);
}

}  // namespace

std::string fingerprint(const Parameters& parameters) {
  std::string text;
  const auto add = [&](auto... values) { ((text += fmt::format("{} ", static_cast<double>(values))), ...); };
  const auto add_vectors = [&](auto... vectors) { (add(vectors.x, vectors.y, vectors.z), ...); };
  const std::vector<const Setting*> rows = settings_starting_with(first_stored_settings);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Setting& setting = *rows[i];
    // These two only choose each particle's softening, which is part of the state.
    if (setting.key == "own_softenings" || setting.key == "type_softenings") continue;
    const SettingValue value = setting.member.get(parameters);
    if (i >= first_stored_settings.size()) {
      if (value == setting.default_value()) continue;
      text += fmt::format("{}=", setting.key);
    }
    add(as_number(value));
  }
  // A file may change the last digits of the side.
  if (const Box& box = parameters.box; box.periodic()) text += fmt::format("box={:.9g} ", box.side);
  if (const auto& expansion = parameters.box.expansion) add(expansion->omega_matter, expansion->omega_lambda);

  const auto& [fields, obstacles, nozzle, force] = parameters.external_forces;
  for (const ExternalField& field : fields) {
    add(field.model, field.mass, field.radius, field.height);
    add_vectors(field.acceleration, field.position);
    if (field.model > FieldModel::sampled) {
      add(field.speed, field.width, field.angle, field.pattern_speed);
      add_vectors(field.axes);
    }
    if (field.grid) text += fmt::format("{} ", field.grid->digest());
  }
  for (const Obstacle& obstacle : obstacles) {
    add(obstacle.shape, obstacle.radius, obstacle.restitution);
    add_vectors(obstacle.position, obstacle.normal);
  }
  if (nozzle) {
    add(nozzle->spread, nozzle->period);
    add_vectors(nozzle->position, nozzle->velocity);
  }
  if (!force) return text;
  for (const ForceParameter& parameter : force->parameters) add(parameter.value);
  return text + force->code;
}

}  // namespace polyglow
