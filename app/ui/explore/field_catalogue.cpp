#include "app/ui/explore/field_catalogue.hpp"

#include <algorithm>
#include <utility>

#include "app/engine/failure.hpp"

namespace polyglow {

std::optional<glm::dvec2> FieldCatalogue::choose(const ViewContext& context, const Row& row,
                                                 std::string& name) {
  if (source_ != context.input_info.file_fields) {
    contents_ = {};
    source_ = context.input_info.file_fields;
    reading_.start([source = source_] {
      Contents read_so_far;
      try {
        if (source) read_so_far.names = source->names();
        for (const std::string& own : read_so_far.names)
          read_so_far.ranges.push_back(source->values(own)->usual);
      } catch (const std::exception&) {
        read_so_far = {{}, {}, current_failure()};
      }
      return read_so_far;
    });
  }
  if (auto read = reading_.take()) contents_ = std::move(*read);
  const std::vector<std::string>& names = contents_.names;
  if (names.empty()) {
    faint_text(reading_.running()          ? "Reading the file's fields…"
               : contents_.failure.empty() ? "The input has no other fields."
                                           : contents_.failure);
    return std::nullopt;
  }
  auto chosen = name.empty() ? 0 : static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  if (!text_combo(context.ui, row, chosen, names) && !name.empty()) return std::nullopt;
  name = names[chosen];
  return contents_.ranges[chosen];
}

}  // namespace polyglow
