// Every row of the table of settings reaches every front end and file.
#include "compute/settings/setting_table.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/scene/physics_tables.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/run/restart.hpp"
#include "compute/settings/fingerprint.hpp"
#include "compute/settings/preferences.hpp"
#include "compute/settings/validation.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"
#include "tests/support/messages.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

/// Parameters in which any one setting can be changed alone. The step tolerance needs block steps.
Parameters parameters_to_vary() {
  return {.softening = 0.125, .time_step = 0.0625, .block_steps = true};
}

/// Returns a valid value that differs from the one in parameters_to_vary().
SettingValue another_value(const Setting& setting) {
  const SettingValue before = setting.member.get(parameters_to_vary());
  if (const auto* flag = std::get_if<bool>(&before)) return !*flag;
  if (const auto* choice = std::get_if<ChoiceIndex>(&before))
    return ChoiceIndex{(choice->index + 1) % setting.choices.size()};
  if (setting.type() == SettingType::number_by_type) return TypeSoftenings{std::nullopt, 0.3};
  const double number = std::get<double>(before);
  for (const double other : {number * 1.1, number / 1.1, number + 0.1}) {
    if (other != number && setting.accepts(other)) return other;
  }
  return number - 0.1;
}

Parameters varied_in(const Setting& setting) {
  Parameters parameters = parameters_to_vary();
  setting.member.set(parameters, another_value(setting));
  return parameters;
}

Arguments arguments_for(const Setting& setting, const SettingValue& value) {
  const std::string name = spell_as_flags(option_name(setting.key));
  if (const auto* number = std::get_if<double>(&value)) return {name, fmt::format("{}", *number)};
  if (const auto* choice = std::get_if<ChoiceIndex>(&value))
    return {name, std::string(setting.choices.at(choice->index))};
  if (setting.type() == SettingType::number_by_type) return {"--softening", "halo=0.3"};
  const bool on = std::get<bool>(value);
  if (setting.option.off_key.empty()) return {name, on ? "on" : "off"};
  return {on ? name : spell_as_flags(option_name(setting.option.off_key))};
}

TEST(SettingTable, HasOneRowForEachMember) {
  std::set<std::string_view> keys;
  std::set<unsigned> bits{7};
  for (const Setting& setting : setting_table()) {
    SCOPED_TRACE(setting.key);
    EXPECT_TRUE(keys.insert(setting.key).second);
    EXPECT_TRUE(!setting.automatic_bit || bits.insert(*setting.automatic_bit).second);
    EXPECT_EQ(setting.choices.empty(), setting.type() != SettingType::choice);
    EXPECT_STRNE(setting.control.label, "");
    for (const Setting& other : setting_table())
      EXPECT_EQ(other.member.get(varied_in(setting)) == other.member.get(parameters_to_vary()),
                &other != &setting);
  }
  // In this form each setting takes one byte, as does each of the four members that are not settings.
  EXPECT_EQ(setting_table().size(), sizeof(SettingsAs<SettingForm::flag>) - 4);
}

TEST(SettingTable, EveryRowSurvivesASceneAndAMerge) {
  for (const Setting& setting : setting_table()) {
    SCOPED_TRACE(setting.key);
    const Parameters written = varied_in(setting);
    Parameters read;
    adopt(read_physics(TomlTable(physics_tables(written, ""))), read);
    EXPECT_TRUE(read == written);
    const Preferences edited = preferences_after_edit(parameters_to_vary(), written, parameters_to_vary());
    EXPECT_TRUE(setting.member.get_wanted(edited) == another_value(setting));
  }
}

TEST(SettingTable, EveryRowSurvivesTheCommandLineAndACheckpoint) {
  const Scratch scratch;
  const std::string components =
      "[[component]]\nmodel = 'plummer'\ncount = 20\nsoftening = 0.2\n"
      "[[component]]\nmodel = 'point'\n";
  const std::string scene =
      scratch.write("usual.toml", components + physics_tables(parameters_to_vary(), ""));
  for (const Setting& setting : setting_table()) {
    SCOPED_TRACE(setting.key);
    const SettingValue value = another_value(setting);
    const bool only_in_scenes = setting.option.commands == SettingOption::Commands::none &&
                                setting.type() != SettingType::number_by_type;
    const Arguments input =
        only_in_scenes
            ? Arguments{scratch.write("own.toml", components + physics_tables(varied_in(setting), ""))}
            : Arguments{scene} + arguments_for(setting, value);
    const Json summary = polyglow_json(
        Arguments{"run", "--steps", "0", "--overwrite", "--checkpoint", scratch / "kept"} + input);
    const Parameters stored = read_snapshot(scratch / "kept").snapshot.restart->parameters;
    EXPECT_TRUE(setting.member.get(stored) == value);
    EXPECT_FALSE(setting.member.is_automatic(stored));
    EXPECT_EQ(summary.at(std::string(setting.key)).is_null(), !setting.applies(stored));
  }
}

TEST(SettingTable, EveryRangeHoldsInEachFrontEnd) {
  for (const Setting& setting : setting_table()) {
    if (setting.type() != SettingType::number || std::isinf(setting.range.least)) continue;
    SCOPED_TRACE(setting.key);
    const double low = setting.range.least - 1;
    Parameters parameters = parameters_to_vary();
    setting.member.set(parameters, low);
    const std::string words = "must be " + setting.range.words();
    EXPECT_THAT(complaint([&] { check_parameters(parameters); }), HasSubstr(words));
    EXPECT_THAT(complaint([&] { read_physics(TomlTable(physics_tables(parameters, ""))); }),
                HasSubstr(words));
    const Arguments option = arguments_for(setting, low);
    expect_one_message(run_polyglow(Arguments{"run", "plummer"} + option), 2, option.front() + " is '-");
  }
}

TEST(SettingTable, AnOldCheckpointHasTheDefaultOfEachSettingThatItLacks) {
  const Parameters stored =
      read_snapshot(POLYGLOW_FIXTURES "/checkpoint-v1.hdf5").snapshot.restart->parameters;
  for (const Setting& setting : setting_table())
    EXPECT_TRUE(setting.attribute != nullptr || setting.member.get(stored) == setting.default_value())
        << setting.key;
}

TEST(SettingTable, TheFingerprintKeepsTheTextThatStoredFilesDependOn) {
  EXPECT_EQ(fingerprint(parameters_to_vary()), "1 0.125 0.0625 0 0 0.001 0 1 0.02 0 1 ");
  for (const Setting& setting : setting_table()) {
    const bool same = fingerprint(varied_in(setting)) == fingerprint(parameters_to_vary());
    EXPECT_EQ(same, setting.key == "own_softenings" || setting.key == "type_softenings") << setting.key;
  }
}

TEST(SettingTable, ItsReferencePageIsCurrent) {
  EXPECT_EQ(contents(POLYGLOW_EXAMPLES "/../docs/settings.md"), run_polyglow({"--settings"}).out)
      << "run: polyglow --settings > docs/settings.md";
}

}  // namespace
}  // namespace polyglow
