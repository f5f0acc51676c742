// One row of the table of settings. A front end reads and writes a setting only through its row, so it needs
// code for each type of setting, and none for each setting.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// The value of an enumeration, as an index into its row's `choices`.
struct ChoiceIndex {
  std::size_t index = 0;

  bool operator==(const ChoiceIndex&) const = default;
};

using SettingValue = std::variant<double, bool, ChoiceIndex, TypeSoftenings>;
/// These are in the order of the alternatives of SettingValue.
enum class SettingType : std::uint8_t { number, flag, choice, number_by_type };

template <typename Value>
SettingValue to_setting_value(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    return ChoiceIndex{static_cast<std::size_t>(value)};
  } else {
    return SettingValue(std::in_place_type<Value>, value);
  }
}

template <typename Value>
Value from_setting_value(const SettingValue& value) {
  if constexpr (std::is_enum_v<Value>) {
    return static_cast<Value>(std::get<ChoiceIndex>(value).index);
  } else {
    return std::get<Value>(value);
  }
}

/// Reads and writes one member of SettingsAs, in each of its three forms.
struct SettingMember {
  SettingValue (*get)(const Parameters&);
  void (*set)(Parameters&, const SettingValue&);
  std::optional<SettingValue> (*get_wanted)(const Preferences&);
  void (*set_wanted)(Preferences&, const SettingValue&);
  bool (*is_automatic)(const Parameters&);
  void (*set_automatic)(Parameters&, bool);

  /// `Select` is a lambda with no captures, which returns a reference to the member of any form.
  template <typename Select>
  static SettingMember of(Select /*select*/) {
    using Value = std::remove_cvref_t<std::invoke_result_t<Select, Parameters&>>;
    return {
        [](const Parameters& all) { return to_setting_value(Select()(all)); },
        [](Parameters& all, const SettingValue& value) { Select()(all) = from_setting_value<Value>(value); },
        [](const Preferences& all) {
          const std::optional<Value>& wanted = Select()(all);
          return wanted ? std::optional(to_setting_value(*wanted)) : std::nullopt;
        },
        [](Preferences& all, const SettingValue& value) { Select()(all) = from_setting_value<Value>(value); },
        [](const Parameters& all) -> bool { return Select()(all.automatic); },
        [](Parameters& all, bool automatic) { Select()(all.automatic) = automatic; }};
  }
};

/// The finite numbers that a setting accepts. One with an upper bound must have a lower bound too.
struct SettingRange {
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  bool excludes_least = false;

  static constexpr SettingRange above(double bound) { return {bound, HUGE_VAL, true}; }
  static constexpr SettingRange at_least(double bound) { return {bound}; }

  [[nodiscard]] bool contains(double value) const;
  /// Completes "it must be ...", with words such as "above 0" or "from 1e-5 to 0.1".
  [[nodiscard]] std::string words() const;
};

/// How the command line offers a setting.
struct SettingOption {
  enum class Commands : std::uint8_t {
    none,       ///< It has no option of its own.
    stepping,   ///< The commands that take time steps offer it.
    computing,  ///< So does `forces`.
    converting  ///< So do `forces` and `convert`.
  };

  Commands commands = Commands::computing;
  /// A flag with this second key is two options with no value, in place of one that takes on or off.
  std::string_view off_key{};
  std::string_view off_help{};
};

/// Where the window's physics panel shows a setting.
struct SettingControl {
  enum class Section : std::uint8_t { basics, steps, softening, external_forces };

  Section section = Section::basics;
  const char* label = "";
  /// Scripts find the control by this name. If it is empty, the name is the key with spaces for _.
  std::string_view name{};
};

struct Setting {
  /// It names the setting in option_name() and in JSON. The option is the key with - for _.
  std::string_view key;
  /// The setting's key in a scene's [solver] table, and so in a checkpoint.
  std::string_view scene_key = key;
  /// The setting's name in the library.
  std::string_view keyword = key;
  SettingMember member;

  SettingRange range{};
  /// The dimension of a number, such as "length". Its unit is the input's. A pure number has none.
  std::string_view unit{};
  /// The names of an enumeration's values, in their order.
  std::vector<std::string_view> choices{};
  /// Whether "auto" may be given as a choice, which is the same as giving none.
  bool accepts_auto = false;

  /// What it means, with no full stop at the end. It may refer to other settings with option_name().
  std::string help;
  /// What a run uses if nobody gives a value, unless that is simply default_value().
  std::string_view fallback{};
  /// A clause to add to the message about a value that is out of range.
  std::string advice{};
  /// Whether it has any effect under the given parameters. If not, JSON has null and the panel dims it.
  bool (*applies)(const Parameters&) = [](const Parameters&) { return true; };

  /// Only a setting that the program can choose has this. It is the bit of a checkpoint's attribute
  /// "Automatic" that says that it was chosen. Bits up to 7 are taken, and a bit is never reused.
  std::optional<unsigned> automatic_bit{};
  /// A checkpoint stores every setting in the text of a scene. Those of version 1 had no such text, so their
  /// settings are also stored in attributes of these names. A new setting needs none.
  const char* attribute = nullptr;

  SettingOption option{};
  SettingControl control{};

  /// The member's initial value. It is also what a file that lacks the setting is read with.
  [[nodiscard]] SettingValue default_value() const { return member.get(Parameters()); }
  [[nodiscard]] SettingType type() const { return static_cast<SettingType>(default_value().index()); }
  /// Whether the value is in range, or is one of the choices.
  [[nodiscard]] bool accepts(const SettingValue& value) const;
  /// Returns the fallback, or else the default value as text.
  [[nodiscard]] std::string default_words() const;
};

}  // namespace polyglow
