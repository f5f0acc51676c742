// A benchmark's results as a results.json holds them. Scores, cards, comparisons and the window all start
// from this, so they agree whether the results are new, old or another machine's.
#pragma once

#include <filesystem>
#include <optional>

#include "app/io/reports/json.hpp"

namespace polyglow {

struct StoredDevice {
  std::size_t index = 0;
  std::string product;  ///< The name under which it is sold. A CPU's has the number of cores that were used.
  std::string label;    ///< The product, with the index if the machine has two of that name.
  std::string driver;   ///< The platform and its version.
  double memory_bytes = 0;
};

struct StoredLineup {
  std::string kind;  ///< It is "alone", "together" or "shared_device".
  std::vector<std::size_t> devices;
  std::string label;     ///< It tells the lineup from the others of its results, as in "2 devices together".
  std::string hardware;  ///< The products, as in "2 × NVIDIA H200".

  [[nodiscard]] bool alone() const { return kind == "alone"; }
  [[nodiscard]] bool together() const { return kind == "together"; }
  /// Returns the label, with the hardware if the label does not name it.
  [[nodiscard]] std::string description() const { return alone() ? label : hardware + ", " + label; }
};

struct StoredCase {
  std::string name;
  std::string unit;
  Json definition;         ///< The values of `defining_keys`.
  std::size_t lineup = 0;  ///< An index of StoredResults::lineups.
  std::string status;
  std::string reason{};
  std::string screenshot{};  ///< The file name of its card, with no folder.
  double median = 0;
  double lower = 0;  ///< The lower quartile of the repeats; `upper` is the upper one.
  double upper = 0;
  std::optional<double> of_sum_alone{};
  std::optional<double> kept{};
  std::vector<double> repeats{};
  bool one_worked = false;  ///< Only one worker had particles, as when load balancing leaves the others idle.

  [[nodiscard]] bool scored() const { return status == "scored"; }
  [[nodiscard]] double spread() const { return (upper - lower) / median; }
};

struct StoredResults {
  std::string version;
  std::string date;
  bool quick = false;
  bool complete = false;
  std::string system{};  ///< The operating system. It and the memory are not known for the oldest results.
  double memory_bytes = 0;
  std::vector<StoredDevice> devices{};  ///< Those that the cases ran on.
  std::vector<StoredLineup> lineups{};
  std::vector<StoredCase> cases{};  ///< Skipped cases are left out.

  /// Returns the case of that name on that lineup, or null.
  [[nodiscard]] const StoredCase* find(std::string_view name, std::size_t lineup) const;
  /// Returns each kind of device once, as in "2 × NVIDIA H200".
  [[nodiscard]] std::vector<std::string> products() const;
  /// Returns those in one line.
  [[nodiscard]] std::string hardware() const;
};

/// Throws InputError with the reason, unless the JSON is whole results of this or an earlier version.
StoredResults parse_results(const Json& json);
/// Reads a results.json, the folder that holds one, or a card. Throws InputError, which names the file.
StoredResults read_results(std::filesystem::path path);
/// Returns the results that ship with the program.
std::vector<StoredResults> reference_results();

}  // namespace polyglow
