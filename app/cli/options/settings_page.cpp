#include "app/cli/options/settings_page.hpp"

#include <fmt/ranges.h>

#include "app/cli/options/physics_options.hpp"
#include "compute/model/option_name.hpp"
#include "compute/settings/setting_table.hpp"

namespace polyglow {
namespace {

constexpr std::string_view settings_introduction = R"(# Settings

These settings define a run's physics. A value from the command line, the window's physics panel or the library
overrides that of a [scene](scenes.md) or a checkpoint. Polyglow [chooses](defaults.md) those that are left open.
Quantities are in the input's units. [The physics](physics.md) explains the methods, and describes fields,
obstacles and your own force.

In the library, a setting with no member in `Settings` is given by its scene key in `Settings::physics`.

The program writes this page from its table of settings: `polyglow --settings > docs/settings.md`.
)";

std::string allowed_values(const Setting& setting) {
  const std::string unit = setting.unit.empty() ? "" : fmt::format(", in units of {}", setting.unit);
  switch (setting.type()) {
    case SettingType::number:
      return setting.range.words() + unit;
    case SettingType::flag:
      return "on or off; in a scene, `true` or `false`";
    case SettingType::choice:
      return fmt::format("{}`{}`", setting.accepts_auto ? "`auto`, " : "",
                         fmt::join(setting.choices, "`, `"));
    case SettingType::number_by_type:
      break;
  }
  return fmt::format("{}{}, for any of `{}`", setting.range.words(), unit, fmt::join(type_names, "`, `"));
}

std::string settings_section(const Setting& setting) {
  std::vector<std::string> options;
  for (const Option& option : options_for(setting)) options.push_back("`" + option.name + "`");
  if (setting.key == "type_softenings") options.emplace_back("`--softening halo=0.5,disk=0.1`");
  if (options.empty()) options.emplace_back("none");
  return fmt::format(
      "\n## {}\n\n{}.\n\n| | |\n|---|---|\n| values | {} |\n| default | {} |\n| command line | {} |\n"
      "| key in a scene's `[solver]` | `{}` |\n| key in JSON | `{}` |\n",
      setting.control.label, spell_as_flags(setting.help), allowed_values(setting), setting.default_words(),
      fmt::join(options, ", "), setting.scene_key, setting.key);
}

}  // namespace

std::string settings_page() {
  std::string page(settings_introduction);
  for (const Setting& setting : setting_table()) page += settings_section(setting);
  return page;
}

}  // namespace polyglow
