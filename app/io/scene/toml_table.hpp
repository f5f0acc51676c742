#pragma once

#include <glm/vec3.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compute/model/units/given_time.hpp"

namespace polyglow {

/// A table of a TOML document. Each getter returns nothing if the key is absent, and throws an InputError
/// with the line if the value has the wrong type or is out of range.
class TomlTable {
 public:
  static constexpr std::size_t longest_document = std::size_t{1} << 20U;
  using Keys = std::initializer_list<std::string_view>;

  /// Parses a document, and gives its top-level table.
  explicit TomlTable(std::string_view text);

  /// Throws if the table has any other key. The message lists these keys.
  void allow(std::span<const std::string_view> keys) const;
  void allow(Keys keys) const { allow(std::span(keys.begin(), keys.size())); }

  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] bool has_table(std::string_view key) const;
  [[nodiscard]] bool has_text(std::string_view key) const;
  /// Returns the keys in the order in which the document has them.
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::optional<TomlTable> table(std::string_view key) const;
  [[nodiscard]] std::vector<TomlTable> tables(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  /// Reads either one string or a list of strings.
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view key) const;
  /// Returns the index of the key's string among the choices.
  [[nodiscard]] std::optional<std::size_t> choice(std::string_view key,
                                                  std::span<const std::string_view> choices) const;
  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  [[nodiscard]] std::optional<double> number(std::string_view key, double least, double most) const;
  [[nodiscard]] std::optional<double> positive(std::string_view key) const;
  [[nodiscard]] std::optional<std::uint64_t> whole(std::string_view key, std::uint64_t least,
                                                   std::uint64_t most) const;
  /// Reads a number, or a text such as "2 Gyr".
  [[nodiscard]] std::optional<GivenTime> time(std::string_view key) const;
  [[nodiscard]] std::vector<GivenTime> times(std::string_view key) const;
  [[nodiscard]] std::optional<glm::dvec3> vector(std::string_view key) const;
  /// Reads a vector that is not zero, and normalises it.
  [[nodiscard]] std::optional<glm::dvec3> direction(std::string_view key) const;

  /// Throws an InputError with the key's line, or with the table's if it has no such key.
  [[noreturn]] void fail(std::string_view key, std::string_view message) const;

 private:
  struct Node;
  explicit TomlTable(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  [[noreturn]] void fail_must_be(std::string_view key, std::string_view wanted) const;

  std::shared_ptr<const Node> node_;
};

/// Returns the text as a TOML string, with quotes and escapes.
std::string toml_string(std::string_view text);

}  // namespace polyglow
