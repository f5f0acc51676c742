#include "app/io/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "app/io/output_file.hpp"
#include "app/io/table_text.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

enum Field : std::size_t { id, mass, x, y, z, vx, vy, vz, type, group };
constexpr std::array<std::string_view, 10> field_names{"id", "mass", "x",  "y",    "z",
                                                       "vx", "vy",   "vz", "type", "group"};
constexpr std::string_view usual_header = "id,mass,x,y,z,vx,vy,vz";
/// Titles may come before the header.
constexpr std::size_t latest_header_line = 100;

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

class TableReader {
 public:
  explicit TableReader(const std::filesystem::path& path) : stream_(path, std::ios::binary) {
    // Excel on a Mac can end lines with a carriage return alone.
    std::string start(4096, ' ');
    stream_.read(start.data(), static_cast<std::streamsize>(start.size()));
    if (start.find('\n') == std::string::npos && start.find('\r') != std::string::npos) line_end_ = '\r';
    stream_.clear();
    stream_.seekg(0);
  }

  Particles read() {
    find_header();
    Particles particles;
    while (next_line()) {
      split_fields(line_, separator_, fields_);
      const bool blank =
          std::all_of(fields_.begin(), fields_.end(), [](auto field) { return field.empty(); });
      if (!blank && !fields_.front().starts_with('#')) particles.push_back(particle(particles.size()));
    }
    return particles;
  }

 private:
  bool next_line() {
    if (!std::getline(stream_, line_, line_end_)) return false;
    if (++line_number_ == 1 && line_.starts_with("\xef\xbb\xbf")) line_.erase(0, 3);
    return true;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("line {}: {}", line_number_, cause));
  }

  void find_header() {
    std::string nearest_miss;
    while (line_number_ < latest_header_line && next_line()) {
      const bool comment = line_.starts_with('#');
      for (const char separator : {',', ';', '\t', '|', ' '}) {
        split_fields(std::string_view(line_).substr(comment ? 1 : 0), separator, fields_);
        const std::vector<std::string_view> missing = match_columns();
        if (missing.empty()) {
          separator_ = separator;
          width_ = fields_.size();
          return;
        }
        if (missing.size() < 5 && nearest_miss.empty() && !comment) {
          nearest_miss = fmt::format("line {}: the header lacks {}", line_number_, fmt::join(missing, ", "));
        }
      }
    }
    throw InputError(fmt::format("{}; the table must start with a line such as {}",
                                 nearest_miss.empty() ? "it has no header" : nearest_miss, usual_header));
  }

  /// Takes the fields as a header, and returns the names that it lacks.
  std::vector<std::string_view> match_columns() {
    columns_ = {};
    std::string repeated;
    for (std::size_t column = 0; column < fields_.size(); ++column) {
      const auto* name = std::find(field_names.begin(), field_names.end(), lower_case(fields_[column]));
      if (name == field_names.end()) continue;
      if (std::exchange(columns_.at(static_cast<std::size_t>(name - field_names.begin())), column))
        repeated = *name;
    }
    std::vector<std::string_view> missing;
    for (std::size_t field = mass; field <= vz; ++field) {
      if (!columns_.at(field)) missing.push_back(field_names.at(field));
    }
    if (missing.empty() && !repeated.empty())
      fail(fmt::format("two columns are named {}; rename one", repeated));
    return missing;
  }

  Particle particle(std::size_t index) {
    while (fields_.size() > width_ && fields_.back().empty()) fields_.pop_back();
    if (fields_.size() != width_) {
      fail(fmt::format("it has {} values and the header has {}; correct or remove the line", fields_.size(),
                       width_));
    }
    Particle result{.id = columns_[id] ? integer(id) : static_cast<std::int64_t>(index),
                    .mass = number(mass),
                    .position = {number(x), number(y), number(z)},
                    .velocity = {number(vx), number(vy), number(vz)}};
    if (result.mass < 0)
      fail(fmt::format("the mass {} is negative; correct or remove the line", result.mass));
    result.component = {
        static_cast<ParticleType>(category(type, type_count, static_cast<int>(ParticleType::star))),
        category(group, group_count, 0)};
    return result;
  }

  [[nodiscard]] std::string_view text(Field field) const { return fields_[*columns_.at(field)]; }

  double number(Field field) {
    const std::string_view digits = text(field);
    const auto value = parse_number(digits);
    if (!value || !std::isfinite(*value)) {
      fail(fmt::format("{} is '{:.40}', which is not a finite number; correct it", field_names.at(field),
                       digits));
    }
    // One of the two marks would be grouping thousands, and nothing says which.
    if (const std::size_t mark = digits.find_first_of(".,"); mark != std::string_view::npos) {
      if (decimal_mark_ == 0) decimal_mark_ = separator_ == ',' ? '.' : digits[mark];
      if (digits[mark] != decimal_mark_) {
        fail(
            fmt::format("{} is '{}', but the table's decimal mark is '{}'; use that, and do not group digits",
                        field_names.at(field), digits, decimal_mark_));
      }
    }
    return *value;
  }

  std::int64_t integer(Field field) {
    const std::string_view digits = text(field);
    std::int64_t exact = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), exact);
    if (error == std::errc() && end == digits.data() + digits.size()) return exact;
    const double value = number(field);
    if (value != std::trunc(value) || std::abs(value) > 0x1p53) {
      fail(fmt::format("{} is '{:.40}'; make it a whole number of 64 bits", field_names.at(field), digits));
    }
    return static_cast<std::int64_t>(value);
  }

  /// These columns only choose colours, and other programs use their names for other things.
  [[nodiscard]] std::uint8_t category(Field field, std::size_t count, int otherwise) const {
    const double value = columns_.at(field) ? parse_number(text(field)).value_or(-1) : -1;
    return static_cast<std::uint8_t>(value >= 0 && value < static_cast<double>(count) ? value : otherwise);
  }

  std::ifstream stream_;
  std::string line_;
  std::size_t line_number_ = 0;
  std::vector<std::string_view> fields_;
  char line_end_ = '\n';
  char separator_ = ',';
  char decimal_mark_ = 0;
  std::size_t width_ = 0;
  std::array<std::optional<std::size_t>, field_names.size()> columns_;
};

template <typename FormatRow>
void write_table(const std::filesystem::path& path, std::string text, std::size_t rows,
                 const FormatRow& format_row) {
  OutputFile file(path);
  for (std::size_t row = 0; row < rows; ++row) {
    text += format_row(row);
    if (text.size() > 65536) file.write(std::exchange(text, {}));
  }
  file.write(text);
  file.commit();
}

}  // namespace

bool looks_like_csv(std::string_view start) {
  return start.find('\0') == std::string_view::npos;
}

Snapshot read_csv(const std::filesystem::path& path) {
  return {.particles = TableReader(path).read()};
}

void write_csv(const std::filesystem::path& path, const Particles& particles) {
  // Types and groups are written only if there is something to tell.
  const bool plain = std::all_of(particles.begin(), particles.end(),
                                 [](const Particle& particle) { return particle.component == Component(); });
  write_table(
      path, fmt::format("{}{}\n", usual_header, plain ? "" : ",type,group"), particles.size(),
      [&](std::size_t i) {
        const Particle& p = particles[i];
        return fmt::format(
            "{},{},{},{},{},{},{},{}{}\n", p.id, p.mass, p.position.x, p.position.y, p.position.z,
            p.velocity.x, p.velocity.y, p.velocity.z,
            plain ? "" : fmt::format(",{},{}", static_cast<int>(p.component.type), p.component.group));
      });
}

void write_forces_csv(const std::filesystem::path& path, const Particles& particles,
                      std::span<const Force> forces) {
  write_table(path, "id,ax,ay,az,potential\n", forces.size(), [&](std::size_t i) {
    const glm::dvec3& a = forces[i].acceleration;
    return fmt::format("{},{},{},{},{}\n", particles[i].id, a.x, a.y, a.z, forces[i].potential);
  });
}

}  // namespace polyglow
