// How code below the front ends names a setting or an input option in an error, a warning or a note.
//
// Put a reference to the option's key into the message, and the front end that shows it spells the key:
//
//   throw InputError(fmt::format("use a smaller {}, or {}", option_name("dt"), option_name("solver",
//   "direct")));
//
//   reference                          command line          library
//   option_name("step_tolerance")      --step-tolerance      step_tolerance
//   option_name("solver", "direct")    --solver direct       Solver::direct
//   switch_on("trust")                 add --trust           set trust
//   command_name("devices")            'polyglow devices'    list_devices()
//
// A key is the option's name on the command line, with no leading dashes and with _ for -.
//
// A message with references is ordinary UTF-8, so it can be joined to other text, thrown, put into JSON or
// sent to another rank. Only measure, wrap or shorten it after it has been spelt. A test can look for
// HasSubstr(option_name("columns")) in it.
//
// A reference is delimited by Unicode noncharacters, which the standard reserves for a program's internal
// use. So a user's own text, such as a file called "--dt", is never taken for one.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace polyglow {

/// A reference as a front end receives it.
struct OptionReference {
  enum class Kind : char { option = 'o', switch_on = 's', command = 'c' };

  Kind kind;
  std::string_view key;
  std::string_view value;  ///< It is empty if the message names the option alone.
};

namespace option_marks {

inline constexpr std::string_view open = "\xef\xb7\x90";   // U+FDD0
inline constexpr std::string_view close = "\xef\xb7\x91";  // U+FDD1

inline std::string encode(OptionReference::Kind kind, std::string_view key, std::string_view value) {
  std::string text(open);
  text += static_cast<char>(kind);
  return text.append(key).append("=").append(value).append(close);
}

}  // namespace option_marks

/// Refers to an option, or to the option with one value.
inline std::string option_name(std::string_view key, std::string_view value = {}) {
  return option_marks::encode(OptionReference::Kind::option, key, value);
}

/// Refers to the act of turning on an option that takes no value. The spelling includes the verb.
inline std::string switch_on(std::string_view key) {
  return option_marks::encode(OptionReference::Kind::switch_on, key, {});
}

/// Refers to one of the program's commands.
inline std::string command_name(std::string_view name) {
  return option_marks::encode(OptionReference::Kind::command, name, {});
}

/// Returns the message with `spell(OptionReference)` in place of each reference. All other text is kept.
template <typename Spell>
std::string spell_options(std::string_view message, const Spell& spell) {
  using option_marks::close;
  using option_marks::open;
  constexpr std::size_t none = std::string_view::npos;
  std::string text;
  for (std::size_t end = 0; (end = message.find(close)) != none; message.remove_prefix(end + close.size())) {
    const std::size_t start = message.rfind(open, end);
    const std::string_view body =
        start == none ? std::string_view() : message.substr(start + open.size(), end - start - open.size());
    const std::size_t equals = body.find('=');
    if (equals == none || std::string_view("osc").find(body.front()) == none) {
      text += message.substr(0, end + close.size());
      continue;
    }
    text += message.substr(0, start);
    text += spell(OptionReference{static_cast<OptionReference::Kind>(body.front()),
                                  body.substr(1, equals - 1), body.substr(equals + 1)});
  }
  return text.append(message);
}

/// The command line's spelling of one reference. The other front ends use it for options that they lack.
inline std::string as_flag(const OptionReference& reference) {
  std::string key(reference.key);
  if (reference.kind == OptionReference::Kind::command) return "'polyglow " + key + "'";
  std::ranges::replace(key, '_', '-');
  std::string text = reference.kind == OptionReference::Kind::switch_on ? "add --" : "--";
  text += key;
  if (!reference.value.empty()) text.append(" ").append(reference.value);
  return text;
}

/// Spells a message for the command line. Spelling it a second time changes nothing.
inline std::string spell_as_flags(std::string_view message) {
  return spell_options(message, as_flag);
}

}  // namespace polyglow
