#pragma once

#include <glm/vec2.hpp>

#include "app/bench/results.hpp"
#include "app/io/media/png.hpp"

namespace polyglow {

/// Of the scene on a screenshot.
inline constexpr glm::ivec2 scene_size{720, 800};

/// A benchmark screenshot: the scene, beside all that a stranger needs to judge the result.
Image draw_card(const BenchResults& results, const CaseResult& result, const Image& scene);

}  // namespace polyglow
