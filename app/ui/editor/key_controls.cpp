#include "app/ui/editor/key_controls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>

#include "app/io/text/fields.hpp"
#include "app/ui/editor/scene_editor.hpp"
#include "app/ui/widgets/wording.hpp"

namespace polyglow {
namespace {

std::optional<double> finite_number(const std::string& typed) {
  const std::optional<double> number = parse_number(typed);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace

Row KeyControls::row(std::string_view key, const char* label, const char* help) const {
  std::string name = fmt::format("{} {}", name_, key);
  std::ranges::replace(name, '.', ' ');
  return {name, label, help};
}

void KeyControls::set(std::string_view key, const std::optional<SceneValue>& value,
                      const std::function<void(SceneDocument&)>& also) const {
  context_.editor.edit([&](SceneDocument& scene) {
    if (also) also(scene);
    value ? scene.set(path(key), *value) : scene.erase(path(key));
  });
}

std::optional<std::string> KeyControls::entered(std::string_view key, const char* label, const char* help,
                                                const std::string& usual) const {
  const SceneDocument& scene = context_.editor.scene();
  const std::optional<double> number = scene.get<double>(path(key));
  std::string value = number ? fmt::format("{}", *number) : scene.get<std::string>(path(key)).value_or("");
  if (!text_field(context_.ui, row(key, label, help), value, usual)) return std::nullopt;
  return std::string(trimmed(value, " "));
}

void KeyControls::number(std::string_view key, const char* label, const char* help, const std::string& usual,
                         const std::function<void(SceneDocument&)>& also) const {
  const std::optional<std::string> typed = entered(key, label, help, usual);
  if (!typed) return;
  const std::optional<double> value = finite_number(*typed);
  if (!value && !typed->empty())
    return context_.messages.warn(fmt::format("'{}' is not a number, so {} stays as it was", *typed, label));
  set(key, value ? std::optional<SceneValue>(*value) : std::nullopt, also);
}

void KeyControls::time(std::string_view key, const char* label, const char* help,
                       const std::string& usual) const {
  const std::optional<std::string> typed = entered(key, label, help, usual);
  if (!typed) return;
  const std::optional<double> value = finite_number(*typed);
  set(key, typed->empty() ? std::nullopt : std::optional(value ? SceneValue(*value) : SceneValue(*typed)));
}

void KeyControls::words(std::string_view key, const char* label, const char* help,
                        const std::string& usual) const {
  if (const auto typed = entered(key, label, help, usual))
    set(key, typed->empty() ? std::nullopt : std::optional<SceneValue>(*typed));
}

void KeyControls::vector(std::string_view key, const char* label, const char* help, glm::dvec3 usual,
                         const std::function<void(SceneDocument&)>& also) const {
  glm::dvec3 value = context_.editor.scene().get<glm::dvec3>(path(key)).value_or(usual);
  if (number_fields(context_.ui, row(key, label, help), std::span(glm::value_ptr(value), 3)))
    set(key, value, also);
}

void KeyControls::flag(std::string_view key, const char* label, const char* help) const {
  bool value = context_.editor.scene().get<bool>(path(key)).value_or(false);
  if (check_box(context_.ui, row(key, label, help), value))
    set(key, value ? std::optional<SceneValue>(true) : std::nullopt);
}

void KeyControls::choice(std::string_view key, const char* label, const char* help, std::string_view usual,
                         std::span<const std::string_view> names) const {
  const SceneDocument& scene = context_.editor.scene();
  std::vector<std::string_view> items{usual};
  names.empty() ? items.insert(items.end(), {"on", "off"})
                : items.insert(items.end(), names.begin(), names.end());
  const std::optional<bool> on = scene.get<bool>(path(key));
  const std::string now = on ? (*on ? "on" : "off") : scene.get<std::string>(path(key)).value_or("");
  std::size_t chosen = static_cast<std::size_t>(std::ranges::find(items, now) - items.begin()) % items.size();
  if (!combo(context_.ui, row(key, label, help), chosen, items)) return;
  set(key, chosen == 0 ? std::nullopt
                       : std::optional(names.empty() ? SceneValue(chosen == 1)
                                                     : SceneValue(std::string(items[chosen]))));
}

void KeyControls::properties(const std::vector<Property>& all) const {
  for (const Property& property : all) {
    const std::string label = as_label(property.key);
    property.values.size() == 1
        ? number(property.key, label.c_str(), property.help,
                 property.required ? "needed" : short_number(property.values[0]))
        : vector(property.key, label.c_str(), property.help, glm::make_vec3(property.values.data()));
  }
}

}  // namespace polyglow
