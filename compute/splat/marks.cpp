#include "compute/splat/marks.hpp"

#include <utility>

#include "kernels/common/constants.h"

namespace polyglow {

static_assert(most_tags == MOST_TAGS);

std::uint32_t Marks::shown(const TagLook& look) const {
  std::uint32_t mask = 0;
  for (std::size_t k = 0; k < most_tags; ++k) mask |= tags.at(k) && !look.ignored.at(k) ? 1U << k : 0;
  return mask;
}

MarkArguments MarkBuffers::arguments(const Marks& marks, const TagLook& look, bool by_field) {
  for (std::size_t k = 0; k < most_tags; ++k) {
    const std::shared_ptr<const Tag>& tag = marks.tags.at(k);
    if (!tag || tag == held_.tags.at(k)) continue;
    // All tags change together when the number of particles does.
    if (std::exchange(words_, tag->bits.size()) != tag->bits.size())
      tags_ = device_.allocate(most_tags * words_ * sizeof(cl_uint));
    device_.write(tags_, k * words_ * sizeof(cl_uint), words_ * sizeof(cl_uint), tag->bits.data());
  }
  if (marks.field != held_.field) values_ = marks.field ? device_.upload(marks.field->values) : cl::Buffer();
  held_ = marks;
  const std::uint32_t shown = marks.shown(look);
  const cl_uint values = !by_field ? VALUES_IGNORED : marks.field ? VALUES_NEEDED : VALUES_MISSING;
  return {tags_,
          values_,
          {{static_cast<cl_uint>(words_), shown, shown != 0 && look.rest == 0 ? 1U : 0U, values}}};
}

}  // namespace polyglow
