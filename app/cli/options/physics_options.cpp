#include "app/cli/options/physics_options.hpp"

#include <fmt/ranges.h>

#include <set>

#include "app/cli/options/option_values.hpp"
#include "compute/model/option_name.hpp"
#include "compute/settings/setting_table.hpp"

namespace polyglow {
namespace {

using namespace option_values;

/// One part of a list such as "0.1,halo=0.5".
struct Entry {
  Text key;  ///< It is empty if the part has no =.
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

/// Parses a field or an obstacle from text such as "nfw,mass=10,radius=2". `names` are those of `all_names`
/// that it may have.
template <typename Object, typename Kind>
Object parse_object(Text text, Kind Object::*kind, std::span<const Text> names,
                    std::span<const Text> all_names) {
  const std::vector<Entry> entries = entries_of(text);
  const Text name = text.substr(0, text.find(','));
  if (std::ranges::count(names, name) == 0)
    throw InputError(fmt::format("{}, and then its values as ,key=value", fmt::join(names, " or ")));
  Object object;
  object.*kind = named<Kind>(name, all_names);
  const std::vector<Property> properties = properties_of(object);
  std::string form(name);
  for (const Property& property : properties) {
    const std::string own = fmt::format(",{}={}", property.key, property.values.size() == 1 ? "X" : "X:Y:Z");
    form += property.required ? own : "[" + own + "]";
  }
  std::set<Text> given;
  for (const auto& [key, value] : std::span(entries).subspan(1)) {
    const auto property = std::ranges::find(properties, key, &Property::key);
    if (property == properties.end() || !given.insert(key).second) throw InputError(form);
    assign(*property, value);
  }
  if (std::ranges::any_of(properties,
                          [&](const Property& own) { return own.required && !given.contains(own.key); }))
    throw InputError(form);
  return object;
}

/// The option of the common softening also takes the softenings by type.
void set_softening(Options& options, Text text) {
  for (const auto& [key, value] : entries_of(text)) {
    const std::optional<ParticleType> type = type_named(key);
    if (key.empty() ? options.preferences.softening.has_value() : !type)
      throw InputError(fmt::format("a number, such as 0.5, or a list such as 0.5,halo=2 with types from {}",
                                   fmt::join(type_names, ", ")));
    auto& types = options.preferences.type_softenings;
    if (type && !types) types = TypeSoftenings();
    (type ? types->at(static_cast<std::size_t>(*type)) : options.preferences.softening) = not_negative(value);
  }
}

void set_time_step(Options& options, Text text) {
  const GivenTime step = duration(text);
  if (step.unit)
    options.times.time_step = step;
  else
    options.preferences.time_step = step.value;
}

void add_field(Options& options, Text text) {
  options.preferences.external_forces.fields.push_back(
      parse_object(text, &ExternalField::model, analytic_field_names, field_model_names));
}

void add_obstacle(Options& options, Text text) {
  options.preferences.external_forces.obstacles.push_back(
      parse_object(text, &Obstacle::shape, shape_names, shape_names));
}

void set_parameters(Options& options, Text text) {
  constexpr const char* wanted = "names with numbers, such as drag=0.5,rho=28";
  for (const auto& [key, value] : entries_of(text)) {
    if (!is_force_parameter_name(key)) throw InputError(wanted);
    options.parameters.push_back(make_force_parameter(std::string(key), real(value, wanted)));
  }
}

double parse_setting_number(const Setting& setting, Text text) {
  const double value = real(text);
  if (setting.range.contains(value)) return value;
  const std::string range = setting.range.words();
  throw InputError(fmt::format("a number {}{}{}{}", range.ends_with("or more") ? "that is " : "", range,
                               setting.advice.empty() ? "" : "; ", setting.advice));
}

/// Returns the words that the option of a choice or a flag accepts.
std::vector<Text> accepted_words(const Setting& setting) {
  if (setting.type() == SettingType::flag) return {"on", "off"};
  std::vector<Text> words = setting.choices;
  if (setting.accepts_auto) words.insert(words.begin(), "auto");
  return words;
}

void set_setting(const Setting& setting, Preferences& wanted, Text text) {
  if (setting.type() == SettingType::number)
    return setting.member.set_wanted(wanted, parse_setting_number(setting, text));
  const auto index = named<std::size_t>(text, accepted_words(setting));
  if (setting.type() == SettingType::flag) return setting.member.set_wanted(wanted, text == "on");
  if (text != "auto")
    setting.member.set_wanted(wanted, ChoiceIndex{setting.accepts_auto ? index - 1 : index});
}

std::vector<Option> external_force_options() {
  // clang-format off
  return {
    {"--field", "SPEC", "uniform, point-mass, hernquist, nfw or miyamoto-nagai, such as "
           "nfw,mass=50,radius=8,position=0:0:1. It may be repeated", for_computing, add_field, 1, true},
    {"--obstacle", "SPEC", "A sphere or a plane to bounce from, such as sphere,radius=2,restitution=0.5. It may "
           "be repeated", for_stepping, add_obstacle, 1, true},
    {"--force", "FILE.cl", "Add the acceleration that this OpenCL C gives", for_computing,
           [](Options& o, Text t) { o.force = path(t); }},
    {"--set", "LIST", "Parameters of that force, or of the input's, such as drag=0.5,rho=28", for_computing,
           set_parameters, 1, true},
    {"--trust", "", "Run the code that the input carries, and remember that code as trusted", for_computing,
           [](Options& o, Text) { o.trust = true; }},
    {"--watch", "", "Reload the force when its file is saved, as the window does", for_run,
           [](Options& o, Text) { o.watch = true; }},
  };
  // clang-format on
}

}  // namespace

std::vector<Option> options_for(const Setting& setting) {
  using enum SettingOption::Commands;
  const SettingOption& offered = setting.option;
  if (offered.commands == none) return {};
  const unsigned commands = (offered.commands == stepping ? for_stepping : for_computing) |
                            (offered.commands == converting ? unsigned{for_convert} : 0U);
  const std::string name = spell_as_flags(option_name(setting.key));
  std::string help = spell_as_flags(setting.help);
  if (!offered.off_key.empty()) {
    const auto setter = [&](bool on) {
      return [&setting, on](Options& options, Text) { setting.member.set_wanted(options.preferences, on); };
    };
    return {{name, "", help, commands, setter(true)},
            {spell_as_flags(option_name(offered.off_key)), "", std::string(offered.off_help), commands,
             setter(false)}};
  }
  Option option{name,
                setting.type() == SettingType::number
                    ? "X"
                    : fmt::format("{}", fmt::join(accepted_words(setting), "|")),
                "", commands,
                [&setting](Options& options, Text text) { set_setting(setting, options.preferences, text); }};
  if (setting.key == "softening") {
    help += ". It may also be given by type, as in 0.1,halo=0.5";
    option.set = set_softening;
  }
  if (setting.key == "dt") {
    help += ". It may have a unit, as in 1Myr";
    option.set = set_time_step;
  }
  option.help = fmt::format("{}. Default: {}", help, setting.default_words());
  return {option};
}

std::vector<Option> physics_options() {
  std::vector<Option> all;
  for (const Setting& setting : setting_table())
    std::ranges::move(options_for(setting), std::back_inserter(all));
  std::ranges::move(external_force_options(), std::back_inserter(all));
  return all;
}

}  // namespace polyglow
