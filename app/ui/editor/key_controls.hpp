#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "app/io/scene/scene_document.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Draws controls for keys of the editor's scene, each of which makes an edit when it is changed. A key that
/// is left empty has its default.
class KeyControls {
 public:
  /// Paths follow `prefix`, and the names of the controls follow `name`.
  KeyControls(const ViewContext& context, std::string prefix, std::string name)
      : context_(context), prefix_(std::move(prefix)), name_(std::move(name)) {}

  /// Returns the row of a key. The label and the help must outlive it.
  [[nodiscard]] Row row(std::string_view key, const char* label, const char* help) const;

  /// `usual` is shown while the key is absent. `also` changes other keys in the same edit.
  void number(std::string_view key, const char* label, const char* help, const std::string& usual,
              const std::function<void(SceneDocument&)>& also = {}) const;
  /// The same for a number that may have a unit.
  void time(std::string_view key, const char* label, const char* help, const std::string& usual) const;
  void words(std::string_view key, const char* label, const char* help, const std::string& usual) const;
  void vector(std::string_view key, const char* label, const char* help, glm::dvec3 usual,
              const std::function<void(SceneDocument&)>& also = {}) const;
  void flag(std::string_view key, const char* label, const char* help) const;
  /// The list starts with `usual`, which stands for no value. A key of true or false has no `names`.
  void choice(std::string_view key, const char* label, const char* help, std::string_view usual,
              std::span<const std::string_view> names) const;
  void properties(const std::vector<Property>& all) const;

 private:
  [[nodiscard]] std::string path(std::string_view key) const { return prefix_ + std::string(key); }
  /// Returns the text that the user has entered, if there is a new one.
  [[nodiscard]] std::optional<std::string> entered(std::string_view key, const char* label, const char* help,
                                                   const std::string& usual) const;
  void set(std::string_view key, const std::optional<SceneValue>& value,
           const std::function<void(SceneDocument&)>& also = {}) const;

  const ViewContext& context_;
  std::string prefix_;
  std::string name_;
};

}  // namespace polyglow
