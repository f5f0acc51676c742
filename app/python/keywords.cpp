#include <fmt/ranges.h>
#include <map>

#include "app/python/binding.hpp"
#include "compute/model/input_error.hpp"
#include "compute/settings/setting_table.hpp"

namespace polyglow::python {
namespace {

[[noreturn]] void refuse(std::string_view name, nb::handle value, std::string_view wanted) {
  throw InputError(fmt::format("{} is {}; it must be {}", name, nb::repr(value).c_str(), wanted));
}

template <typename Value>
Value value_of(nb::handle value, std::string_view name, std::string_view wanted) {
  Value result{};
  if (!nb::try_cast(value, result)) refuse(name, value, wanted);
  return result;
}

double number_in(const SettingRange& range, nb::handle value, std::string_view name) {
  const std::string wanted = "a number that is " + range.words();
  const auto number = value_of<double>(value, name, wanted);
  if (!range.contains(number)) refuse(name, value, wanted);
  return number;
}

std::size_t choice_among(std::span<const std::string_view> names, nb::handle value, std::string_view name) {
  const std::string wanted = fmt::format("one of '{}'", fmt::join(names, "', '"));
  const auto found = std::ranges::find(names, value_of<std::string>(value, name, wanted));
  if (found == names.end()) refuse(name, value, wanted);
  return static_cast<std::size_t>(found - names.begin());
}

SettingValue setting_from(const Setting& setting, nb::handle value) {
  switch (setting.type()) {
    case SettingType::number:
      return number_in(setting.range, value, setting.key);
    case SettingType::flag:
      return value_of<bool>(value, setting.key, "True or False");
    case SettingType::choice:
      return ChoiceIndex{choice_among(setting.choices, value, setting.key)};
    case SettingType::number_by_type:
      break;
  }
  TypeSoftenings numbers;
  for (const auto [type, number] : value_of<nb::dict>(value, setting.key, "a dict, such as {'halo': 0.5}"))
    numbers.at(choice_among(type_names, type, "a type")) = number_in(setting.range, number, setting.key);
  return numbers;
}

nb::object python_value(const Setting& setting, const SettingValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return nb::cast(*number);
  if (const auto* flag = std::get_if<bool>(&value)) return nb::cast(*flag);
  if (const auto* choice = std::get_if<ChoiceIndex>(&value))
    return nb::cast(setting.choices.at(choice->index));
  nb::dict numbers;
  for (std::size_t type = 0; type < type_count; ++type) {
    if (const auto& number = std::get<TypeSoftenings>(value).at(type))
      numbers[nb::cast(type_names.at(type))] = *number;
  }
  return numbers;
}

/// Sets the properties of a field, an obstacle or a nozzle, which `name` describes.
void assign(const std::vector<Property>& properties, const nb::dict& values, std::string_view name) {
  std::vector<std::string_view> keys;
  for (const Property& property : properties) {
    keys.push_back(property.key);
    if (property.required && !values.contains(nb::cast(property.key)))
      throw InputError(fmt::format("{} needs its {}; add it", name, property.key));
  }
  for (const auto [key, value] : values) {
    const Property& property = properties[choice_among(keys, key, fmt::format("a key of {}", name))];
    if (property.values.size() == 1) {
      property.values[0] = value_of<double>(value, property.key, "a number");
    } else {
      std::ranges::copy(value_of<std::array<double, 3>>(value, property.key, "three numbers"),
                        property.values.begin());
    }
    if (const char* wanted = property.fault())
      refuse(fmt::format("the {} of {}", property.key, name), value, wanted);
  }
}

/// Each entry is a name, a dict of its properties and, for a sampled field, its grid.
std::vector<ExternalField> fields_from(nb::handle entries) {
  std::vector<ExternalField> fields;
  for (const nb::handle entry : entries) {
    ExternalField& field = fields.emplace_back();
    field.model = static_cast<FieldModel>(choice_among(field_model_names, entry[0], "a field's model"));
    assign(properties_of(field), nb::cast<nb::dict>(entry[1]),
           fmt::format("a {} field", name_of(field.model)));
    if (nb::len(entry) > 2)
      field.grid = std::make_shared<const PotentialGrid>(nb::cast<const PotentialGrid&>(entry[2]));
  }
  return fields;
}

std::vector<Obstacle> obstacles_from(nb::handle entries) {
  std::vector<Obstacle> obstacles;
  for (const nb::handle entry : entries) {
    Obstacle& obstacle = obstacles.emplace_back();
    obstacle.shape = static_cast<Shape>(choice_among(shape_names, entry[0], "an obstacle's shape"));
    assign(properties_of(obstacle), nb::cast<nb::dict>(entry[1]),
           fmt::format("a {}", name_of(obstacle.shape)));
  }
  return obstacles;
}

void take_cosmology(nb::handle given, BoxRequest& box) {
  constexpr const char* wanted = "a dict such as {'omega_matter': 0.3, 'h': 0.7, 'redshift': 49}";
  if (!nb::isinstance<nb::dict>(given)) refuse("cosmology", given, wanted);
  for (const auto [key, value] : nb::borrow<nb::dict>(given)) {
    const auto name = value_of<std::string>(key, "a key of cosmology", "a name");
    const auto number = value_of<double>(value, name, "a number");
    try {
      set_cosmology_value(box, name, number);
    } catch (const InputError& error) {
      refuse("cosmology", given, error.what());
    }
  }
}

void take_devices(nb::handle value, Options& options) {
  options.all_devices = nb::isinstance<nb::str>(value) && nb::cast<std::string>(value) == "all";
  if (!options.all_devices)
    options.plan.devices = value_of<std::vector<std::size_t>>(
        value, "devices", "'all', or a list of indices from polyglow.devices()");
}

/// Takes a keyword that is no row of the table of settings.
void take_other(const std::string& key, nb::handle value, Options& options) {
  ExternalForces& external = options.preferences.external_forces;
  const auto flag = [&] { return value_of<bool>(value, key, "True or False"); };
  const auto whole = [&](std::uint64_t least, std::uint64_t most) {
    const std::string wanted = fmt::format("a whole number from {} to {}", least, most);
    const auto number = value_of<std::uint64_t>(value, key, wanted);
    if (number < least || number > most) refuse(key, value, wanted);
    return number;
  };
  const std::map<std::string_view, std::function<void()>> takers{
      {"devices", [&] { take_devices(value, options); }},
      {"shares",
       [&] {
         for (const nb::handle share : value)
           options.plan.shares.push_back(number_in(SettingRange::at_least(0), share, "a share"));
       }},
      {"count", [&] { options.count = whole(1, max_particles); }},
      {"seed", [&] { options.seed = whole(0, UINT64_MAX); }},
      {"columns",
       [&] { options.reading.columns = value_of<std::string>(value, key, "names, such as 'x,y,z,mass'"); }},
      {"partial", [&] { options.reading.partial = flag(); }},
      {"isolated", [&] { options.isolated = flag(); }},
      {"box", [&] { options.box.side = number_in(SettingRange::above(0), value, key); }},
      {"cosmology", [&] { take_cosmology(value, options.box); }},
      {"trust", [&] { options.trust = flag(); }},
      {"shared_steps",
       [&] {
         if (flag()) options.preferences.block_steps = false;
       }},
      {"field", [&] { external.fields = fields_from(value); }},
      {"obstacle", [&] { external.obstacles = obstacles_from(value); }},
      {"nozzle",
       [&] { assign(properties_of(external.nozzle.emplace()), nb::cast<nb::dict>(value), "the nozzle"); }},
      {"force",
       [&] {
         options.force =
             value_of<std::filesystem::path>(value, key, "the name of a file of OpenCL C").string();
       }},
      {"set", [&] {
         for (const auto [name, number] : value_of<nb::dict>(value, key, "a dict, such as {'drag': 0.5}"))
           options.parameters.push_back(make_force_parameter(
               value_of<std::string>(name, "a parameter", "a name"), number_in({}, number, "a parameter")));
       }}};
  takers.at(key)();
}

}  // namespace

GivenTime time_from(nb::handle value, std::string_view name) {
  const std::optional<GivenTime> time = nb::isinstance<nb::str>(value)
                                            ? parse_time(nb::cast<std::string>(value))
                                            : GivenTime{number_in({}, value, name)};
  if (!time) refuse(name, value, time_words());
  return *time;
}

Options options_from(const nb::dict& keywords) {
  Options options;
  options.is_hosted = true;
  for (const auto [name, value] : keywords) {
    const auto key = nb::cast<std::string>(name);
    const Setting* setting = find_setting(key);
    const bool text = nb::isinstance<nb::str>(value);
    if (setting == nullptr) {
      take_other(key, value, options);
    } else if (key == "dt" && text) {
      options.times.time_step = time_from(value, key);
      if (options.times.time_step->value <= 0) refuse(key, value, "above 0");
    } else if (!(setting->accepts_auto && text && nb::cast<std::string>(value) == "auto")) {
      setting->member.set_wanted(options.preferences, setting_from(*setting, value));
    }
  }
  return options;
}

nb::dict keywords_of(const Parameters& parameters) {
  nb::dict keywords;
  for (const Setting& setting : setting_table()) {
    const bool differs = setting.key == "softening" && !parameters.chosen_softenings.empty();
    keywords[nb::cast(setting.key)] = setting.applies(parameters) && !differs
                                          ? python_value(setting, setting.member.get(parameters))
                                          : nb::none();
  }
  return keywords;
}

void bind_settings(nb::module_& module) {
  module.def("settings_table", [] {
    constexpr std::array types{"number", "flag", "choice", "number_by_type"};
    nb::dict rows;
    for (const Setting& setting : setting_table()) {
      std::vector<std::string_view> choices = setting.choices;
      if (setting.accepts_auto) choices.emplace_back("auto");
      rows[nb::cast(setting.key)] =
          nb::make_tuple(types.at(static_cast<std::size_t>(setting.type())), setting.unit, choices);
    }
    return rows;
  });
  module.def("parse_unit", [](const std::string& text, std::size_t dimension) {
    const auto size = parse_unit(text, static_cast<Dimension>(dimension));
    if (!size)
      throw InputError(fmt::format("the unit '{}' must be {}, perhaps after a factor", text,
                                   unit_names(static_cast<Dimension>(dimension))));
    return *size;
  });
  module.def("gravitational_constant", [](double length, double mass, double velocity) {
    return PhysicalUnits{length, mass, velocity}.gravitational_constant();
  });
  module.attr("type_names") = type_names;

  nb::class_<PotentialGrid> grid(module, "Grid");
  grid.attr("margin") = GridShape::margin;
  grid.attr("most_nodes") = GridShape::most_nodes;
  grid.def("__init__",
           [](PotentialGrid* place, double scale, double spacing, const ArrayIn<double>& values) {
             std::construct_at(place, GridShape{scale, spacing, values.shape(0), values.shape(2)},
                               std::vector(values.data(), values.data() + values.size()));
           })
      .def("forces", [](const PotentialGrid& own, const ArrayIn<double>& offsets) {
        std::vector<double> rows;
        for (const double* at = offsets.data(); at != offsets.data() + offsets.size(); at += 3) {
          const auto [acceleration, potential] = own.at({at[0], at[1], at[2]});
          rows.insert(rows.end(), {acceleration.x, acceleration.y, acceleration.z, potential});
        }
        return numpy_array(std::move(rows), 4);
      });
}

}  // namespace polyglow::python
