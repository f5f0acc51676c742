#pragma once

#include <glm/vec3.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace polyglow {

/// A table of a TOML document. Faults are InputErrors with the line.
class TomlTable {
 public:
  static constexpr std::size_t longest_document = std::size_t{1} << 20U;
  using Keys = std::initializer_list<std::string_view>;

  /// The document's own table.
  explicit TomlTable(std::string_view text);

  /// Throws for any other key, with these as the choices.
  void allow(std::span<const std::string_view> keys) const;
  void allow(Keys keys) const { allow(std::span(keys.begin(), keys.size())); }

  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] bool has_table(std::string_view key) const;
  /// In the order of the text.
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::optional<TomlTable> table(std::string_view key) const;
  [[nodiscard]] std::vector<TomlTable> tables(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  /// One, or a list of them.
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view key) const;
  /// The place of its text among the choices.
  [[nodiscard]] std::optional<std::size_t> choice(std::string_view key,
                                                  std::span<const std::string_view> choices) const;
  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  [[nodiscard]] std::optional<double> number(std::string_view key, double least, double most) const;
  [[nodiscard]] std::optional<double> positive(std::string_view key) const;
  [[nodiscard]] std::optional<std::uint64_t> whole(std::string_view key, std::uint64_t least,
                                                   std::uint64_t most) const;
  [[nodiscard]] std::optional<glm::dvec3> vector(std::string_view key) const;
  /// A vector that is not zero.
  [[nodiscard]] std::optional<glm::dvec3> direction(std::string_view key) const;

  /// At the key's line, or the table's if it has no such key.
  [[noreturn]] void fail(std::string_view key, std::string_view message) const;

 private:
  struct Node;
  explicit TomlTable(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  [[noreturn]] void want(std::string_view key, std::string_view wanted) const;

  std::shared_ptr<const Node> node_;
};

/// The text in quotes, as a value of TOML.
std::string toml_string(std::string_view text);

}  // namespace polyglow
