#pragma once

#include <glm/vec2.hpp>

#include "app/bench/results/results.hpp"
#include "app/io/media/png.hpp"

namespace polyglow {

/// The size in pixels of the scene's picture within a screenshot.
inline constexpr glm::ivec2 scene_size{720, 800};

/// Draws a benchmark screenshot: the scene, beside everything that a reader needs to assess the result.
Image draw_case_card(const BenchResults& results, const CaseResult& result, const Image& scene);

}  // namespace polyglow
