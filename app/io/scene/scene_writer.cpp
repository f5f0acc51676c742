#include "app/io/scene/scene_writer.hpp"

#include <fmt/ranges.h>

#include <glm/gtc/quaternion.hpp>
#include <map>
#include <sstream>

#include "app/io/files/output_file.hpp"
#include "app/io/scene/physics_tables.hpp"
#include "app/io/scene/toml_library.hpp"
#include "app/io/scene/toml_table.hpp"
#include "app/io/scene/view_tables.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

/// Writes a value with the shortest digits that read back the same. toml++ would write 0.1 with 17 digits.
std::string value_text(const toml::node& node) {
  std::vector<std::string> parts;
  if (const auto* list = node.as_array()) {
    for (const toml::node& entry : *list) parts.push_back(value_text(entry));
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  if (const auto* table = node.as_table()) {
    // The order of a force's parameters is that of their sliders.
    std::multimap<toml::source_position, std::string> placed;
    for (const auto& [key, entry] : *table)
      placed.emplace(entry.source().begin, fmt::format("{} = {}", key.str(), value_text(entry)));
    for (const auto& [place, entry] : placed) parts.push_back(entry);
    return fmt::format("{{ {} }}", fmt::join(parts, ", "));
  }
  if (const auto real = node.value_exact<double>()) return fmt::format("{}", *real);
  std::ostringstream text;
  text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
  return text.str();
}

std::string document_text(const toml::table& top) {
  std::string keys;
  std::string tables;
  const auto add = [&](const std::string& title, const toml::table& table) {
    tables += fmt::format("\n{}\n", title);
    for (const auto& [key, value] : table) tables += fmt::format("{} = {}\n", key.str(), value_text(value));
  };
  for (const auto& [key, node] : top) {
    if (node.is_table()) {
      add(fmt::format("[{}]", key.str()), *node.as_table());
    } else if (node.is_array_of_tables()) {
      for (const toml::node& entry : *node.as_array())
        add(fmt::format("[[{}]]", key.str()), *entry.as_table());
    } else {
      keys += fmt::format("{} = {}\n", key.str(), value_text(node));
    }
  }
  return keys + tables;
}

toml::array array_of(glm::dvec3 vector) {
  return toml::array{vector.x, vector.y, vector.z};
}

void edit_part(toml::table& table, const ScenePart& part) {
  if (part.mass) table.insert_or_assign("mass", *part.mass);
  if (part.radius) table.insert_or_assign("radius", *part.radius);
  if (part.model == Model::sphere) table.insert_or_assign("virial_ratio", part.virial_ratio);
  table.insert_or_assign("position", array_of(part.position));
  table.insert_or_assign("velocity", array_of(part.velocity));
  const glm::dquat rotation = glm::quat_cast(part.rotation);
  const auto rounded = [](auto value) { return glm::round(value * 1e9) / 1e9; };
  table.insert_or_assign("rotation", toml::table{{"axis", array_of(rounded(glm::axis(rotation)))},
                                                 {"degrees", rounded(glm::degrees(glm::angle(rotation)))}});
}

/// Makes a name of a file, or a list of them, relative to the folder `to` in place of `from`.
void rebase(toml::node* names, const fs::path& from, const fs::path& to) {
  if (names == nullptr) return;
  if (auto* list = names->as_array()) {
    for (toml::node& name : *list) rebase(&name, from, to);
  } else if (auto* name = names->as_string()) {
    *name = fs::proximate(fs::absolute(from / name->get()), to).string();
  }
}

std::string force_source(const std::optional<UserForce>& force, const fs::path& folder) {
  if (!force) return {};
  if (force->file.empty()) return "code = " + toml_string(force->code);
  return "file = " + toml_string(fs::proximate(fs::absolute(force->file), folder).string());
}

}  // namespace

SceneText scene_around(std::span<const fs::path> inputs, const std::string& columns) {
  toml::array names;
  for (const fs::path& input : inputs) names.push_back(input.string());
  toml::table top{{"input", names}};
  if (!columns.empty()) top.insert("columns", columns);
  return {document_text(top), {}};
}

SceneText edited(const SceneText& source, const Scene& scene, bool parts) {
  toml::table top = toml::parse(source.text);
  top.insert_or_assign("count", static_cast<std::int64_t>(scene.count));
  top.insert_or_assign("seed", static_cast<std::int64_t>(scene.seed));
  for (std::size_t part = 0; parts && !scene.is_lattice() && part < scene.parts.size(); ++part)
    edit_part(*top["component"][part].as_table(), scene.parts[part]);
  return {document_text(top), source.folder, source.built_in};
}

SceneText with_box(const SceneText& source, const BoxRequest& box) {
  if (box.empty()) return source;
  toml::table top = toml::parse(source.text);
  if (box.side) top.insert_or_assign("box", *box.side);
  toml::table cosmology;
  for (const CosmologyValue& key : cosmology_values) {
    if (box.*key.member) cosmology.insert(key.name, *(box.*key.member));
  }
  if (!cosmology.empty()) top.insert_or_assign("cosmology", cosmology);
  return {document_text(top), source.folder, source.built_in};
}

void write_scene(const fs::path& path, const SceneText& source, const ViewSettings& view_settings,
                 const std::optional<Parameters>& parameters) {
  toml::table top = toml::parse(source.text);
  top.insert_or_assign("version", scene_version);
  for (const char* key : {"camera", "look", "keyframe"}) top.erase(key);
  const fs::path folder = fs::absolute(path).parent_path();
  rebase(top.get("input"), source.folder, folder);
  if (auto* components = top["component"].as_array()) {
    for (toml::node& component : *components) {
      for (const char* key : {"file", "spectrum"})
        rebase(component.as_table()->get(key), source.folder, folder);
    }
  }
  std::string physics;
  if (parameters) {
    for (const std::string_view key : physics_keys) top.erase(key);
    physics = physics_tables(*parameters, force_source(parameters->external_forces.force, folder));
  } else if (auto* force = top["force"].as_table(); force != nullptr && source.built_in) {
    force->erase("file");
    force->insert("code", parse_scene(source).scene.preferences.external_forces.force->code);
  } else if (force != nullptr) {
    rebase(force->get("file"), source.folder, folder);
  }
  write_together({&path, 1}, [&](OutputFile& file, std::size_t) {
    file.write(document_text(top) + physics + view_settings_tables(view_settings));
  });
}

}  // namespace polyglow
