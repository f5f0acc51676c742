#include "app/io/scene/scene_writer.hpp"

#include <fmt/ranges.h>

#include <glm/gtc/quaternion.hpp>
#include <map>
#include <sstream>

#include "app/io/files/output_file.hpp"
#include "app/io/scene/physics_tables.hpp"
#include "app/io/scene/toml_table.hpp"
#include "app/io/scene/toml_text.hpp"
#include "app/io/scene/view_tables.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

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

SceneText with_count(const SceneText& source, std::size_t count, std::uint64_t seed) {
  toml::table top = toml::parse(source.text);
  top.insert_or_assign("count", static_cast<std::int64_t>(count));
  top.insert_or_assign("seed", static_cast<std::int64_t>(seed));
  return {document_text(top, source.text), source.folder, source.built_in};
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
  return {document_text(top, source.text), source.folder, source.built_in};
}

void write_scene(const fs::path& path, const SceneText& source, std::optional<ViewSettings> view_settings,
                 const std::optional<Parameters>& parameters) {
  toml::table top = toml::parse(source.text);
  top.insert_or_assign("version", scene_version);
  if (view_settings) {
    for (const char* key : {"camera", "look", "keyframe"}) top.erase(key);
    // A name stands once, with its component.
    for (std::size_t group = 0; group < group_count; ++group) {
      if (top["component"][group]["name"]) view_settings->names.at(group).clear();
    }
  }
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
    file.write(document_text(top, source.text) + physics +
               (view_settings ? view_settings_tables(*view_settings) : ""));
  });
}

}  // namespace polyglow
