#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "app/io/scene/scene_file.hpp"

namespace polyglow {

using SceneValue = std::variant<double, bool, std::string, glm::dvec3>;

/// The text of a scene, to be read and changed key by key. It checks nothing but that the text is TOML. A
/// path is one such as "component[1].orbit.pericentre". Copies are cheap.
class SceneDocument {
 public:
  explicit SceneDocument(SceneText source = {});

  [[nodiscard]] const SceneText& source() const { return source_; }

  [[nodiscard]] bool has(const std::string& path) const;
  /// Returns nothing if there is no value of that type.
  template <typename Value>
  [[nodiscard]] std::optional<Value> get(const std::string& path) const {
    const std::optional<SceneValue> found = value(path);
    return found && std::holds_alternative<Value>(*found) ? std::optional(std::get<Value>(*found))
                                                          : std::nullopt;
  }
  /// Returns the number of entries of a list.
  [[nodiscard]] std::size_t size(const std::string& list) const;

  /// Makes any tables on the path that are missing.
  void set(const std::string& path, const SceneValue& value);
  /// Removes a key, and a table that this leaves empty.
  void erase(const std::string& path);
  /// Adds a table at the end of a list, and returns its path. It is a copy of the table at `original`, if
  /// that is given.
  std::string append(const std::string& list, const std::string& original = {});
  void remove(const std::string& list, std::size_t index);

  bool operator==(const SceneDocument& other) const { return source_.text == other.source_.text; }

 private:
  struct Tree;

  [[nodiscard]] std::optional<SceneValue> value(const std::string& path) const;
  void change(const std::function<void(Tree&)>& edit);

  SceneText source_;
  std::shared_ptr<const Tree> tree_;
};

/// Returns a path such as "component[1]".
std::string entry_path(std::string_view list, std::size_t index);

}  // namespace polyglow
