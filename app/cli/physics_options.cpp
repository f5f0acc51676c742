#include "app/cli/physics_options.hpp"

#include <fmt/ranges.h>

#include <set>

#include "app/cli/option_values.hpp"

namespace polyglow {
namespace {

using namespace option_values;

struct Entry {
  Text key;  ///< Empty for a part with no =.
  Text value;
};

std::vector<Entry> entries_of(Text text) {
  return list(text, ',', "", [](Text part) {
    const std::size_t sign = part.find('=');
    return sign == Text::npos ? Entry{{}, part} : Entry{part.substr(0, sign), part.substr(sign + 1)};
  });
}

void assign(const Property& property, Text text) {
  const std::string wanted =
      fmt::format("one whose {} is {}", property.key,
                  property.values.size() == 1 ? "a number" : "three numbers, such as 0:0:1");
  const auto numbers = list(text, ':', wanted.c_str(), [](Text part) { return real(part); });
  if (numbers.size() != property.values.size()) throw InputError(wanted);
  std::ranges::copy(numbers, property.values.begin());
  if (const char* range = property.fault())
    throw InputError(fmt::format("one whose {} is {}", property.key, range));
}

/// From text such as "nfw,mass=10,radius=2".
template <typename Thing, typename Kind>
Thing described(Text text, Kind Thing::*kind, std::span<const Text> names) {
  const std::vector<Entry> entries = entries_of(text);
  const Text name = text.substr(0, text.find(','));
  if (std::ranges::count(names, name) == 0)
    throw InputError(fmt::format("{}, and then its values as ,key=value", fmt::join(names, " or ")));
  Thing thing;
  thing.*kind = named<Kind>(name, names);
  const std::vector<Property> properties = properties_of(thing);
  std::string form(name);
  for (const Property& property : properties) {
    const std::string own = fmt::format(",{}={}", property.key, property.values.size() == 1 ? "X" : "X:Y:Z");
    form += property.needed ? own : "[" + own + "]";
  }
  std::set<Text> given;
  for (const auto& [key, value] : std::span(entries).subspan(1)) {
    const auto property = std::ranges::find(properties, key, &Property::key);
    if (property == properties.end() || !given.insert(key).second) throw InputError(form);
    assign(*property, value);
  }
  if (std::ranges::any_of(properties,
                          [&](const Property& own) { return own.needed && !given.contains(own.key); }))
    throw InputError(form);
  return thing;
}

}  // namespace

void set_softening(Options& options, Text text) {
  for (const auto& [key, value] : entries_of(text)) {
    const std::optional<ParticleType> type = type_named(key);
    if (key.empty() ? options.softening.has_value() : !type)
      throw InputError(fmt::format("a number, such as 0.5, or a list such as 0.5,halo=2 with types from {}",
                                   fmt::join(type_names, ", ")));
    auto& types = options.preferences.type_softenings;
    if (type && !types) types = TypeSoftenings();
    (type ? types->at(static_cast<std::size_t>(*type)) : options.softening) = not_negative(value);
  }
}

void add_field(Options& options, Text text) {
  options.preferences.external_forces.fields.push_back(
      described(text, &ExternalField::model, field_model_names));
}

void add_obstacle(Options& options, Text text) {
  options.preferences.external_forces.obstacles.push_back(described(text, &Obstacle::shape, shape_names));
}

void set_parameters(Options& options, Text text) {
  constexpr const char* wanted = "names with numbers, such as drag=0.5,rho=28";
  for (const auto& [key, value] : entries_of(text)) {
    if (!is_knob_name(key)) throw InputError(wanted);
    options.parameters.push_back(make_knob(std::string(key), real(value, wanted)));
  }
}

}  // namespace polyglow
