#include "app/io/scene/scene_document.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <utility>

#include "app/io/scene/toml_text.hpp"

namespace polyglow {
namespace {

/// Returns the path of the table that has a key, and the key.
std::pair<std::string, std::string> split_path(const std::string& path) {
  const std::size_t dot = path.rfind('.');
  return dot == std::string::npos ? std::pair(std::string(), path)
                                  : std::pair(path.substr(0, dot), path.substr(dot + 1));
}

toml::table& table_at(toml::table& top, const std::string& path) {
  if (path.empty()) return top;
  if (toml::table* found = top.at_path(path).as_table()) return *found;
  const auto [parent, key] = split_path(path);
  return *table_at(top, parent).insert_or_assign(key, toml::table()).first->second.as_table();
}

void erase_key(toml::table& top, const std::string& path) {
  const auto [parent, key] = split_path(path);
  toml::table& table = table_at(top, parent);
  table.erase(key);
  if (table.empty() && !parent.empty() && !parent.ends_with(']')) erase_key(top, parent);
}

}  // namespace

struct SceneDocument::Tree {
  toml::table top;
};

SceneDocument::SceneDocument(SceneText source)
    : source_(std::move(source)), tree_(std::make_shared<const Tree>(Tree{toml::parse(source_.text)})) {}

bool SceneDocument::has(const std::string& path) const {
  return tree_->top.at_path(path).node() != nullptr;
}

std::optional<SceneValue> SceneDocument::value(const std::string& path) const {
  const auto node = tree_->top.at_path(path);
  if (node.is_number())
    return node.is_integer() ? static_cast<double>(node.value_or(std::int64_t{0})) : node.value_or(0.0);
  if (node.is_boolean()) return node.value_or(false);
  if (node.is_string()) return node.value_or(std::string());
  if (size(path) == 3 && node[0].is_number())
    return glm::dvec3(node[0].value_or(0.0), node[1].value_or(0.0), node[2].value_or(0.0));
  return std::nullopt;
}

std::size_t SceneDocument::size(const std::string& list) const {
  const toml::array* entries = tree_->top.at_path(list).as_array();
  return entries != nullptr ? entries->size() : 0;
}

void SceneDocument::change(const std::function<void(Tree&)>& edit) {
  // A copy of the tree would not know the order of its keys.
  Tree tree{toml::parse(source_.text)};
  edit(tree);
  *this = SceneDocument({document_text(tree.top, source_.text), source_.folder, source_.built_in});
}

void SceneDocument::set(const std::string& path, const SceneValue& value) {
  change([&](Tree& tree) {
    const auto [parent, key] = split_path(path);
    toml::table& table = table_at(tree.top, parent);
    if (const auto* number = std::get_if<double>(&value)) table.insert_or_assign(key, *number + 0.0);
    if (const auto* flag = std::get_if<bool>(&value)) table.insert_or_assign(key, *flag);
    if (const auto* words = std::get_if<std::string>(&value)) table.insert_or_assign(key, *words);
    if (const auto* vector = std::get_if<glm::dvec3>(&value))
      table.insert_or_assign(key, toml::array{vector->x + 0.0, vector->y + 0.0, vector->z + 0.0});
  });
}

void SceneDocument::erase(const std::string& path) {
  if (has(path)) change([&](Tree& tree) { erase_key(tree.top, path); });
}

std::string SceneDocument::append(const std::string& list, const std::string& original) {
  change([&](Tree& tree) {
    toml::table entry = original.empty() ? toml::table() : table_at(tree.top, original);
    tree.top.emplace<toml::array>(list).first->second.as_array()->push_back(std::move(entry));
  });
  return entry_path(list, size(list) - 1);
}

void SceneDocument::remove(const std::string& list, std::size_t index) {
  change([&](Tree& tree) {
    toml::array& entries = *tree.top.at_path(list).as_array();
    entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(index));
    if (entries.empty()) erase_key(tree.top, list);
  });
}

std::string entry_path(std::string_view list, std::size_t index) {
  return fmt::format("{}[{}]", list, index);
}

}  // namespace polyglow
