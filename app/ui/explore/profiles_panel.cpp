#include "app/ui/explore/profiles_panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <string>
#include <string_view>

#include "app/engine/failure.hpp"
#include "app/engine/frames/labels.hpp"
#include "app/io/files/output_file.hpp"
#include "app/io/media/plot.hpp"
#include "app/io/reports/analysis_report.hpp"
#include "app/ui/capture/screenshots.hpp"
#include "app/ui/run/simulation_calls.hpp"
#include "app/ui/widgets/picture_space.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/model/is_ready.hpp"

namespace polyglow {
namespace {

constexpr std::array<std::string_view, 4> profile_names{"density", "enclosed-mass", "dispersion", "rotation"};

std::string with_unit_name(const std::string& title, const DisplayUnit& unit) {
  return unit.name.empty() ? title : title + ", " + unit.name;
}

std::array<LinePlot, 4> profile_plots(const ViewContext& context, const Analysis& analysis) {
  constexpr std::array<glm::vec3, 9> inks{{{0.41F, 0.66F, 1.0F},
                                           {0.96F, 0.72F, 0.36F},
                                           {0.38F, 0.82F, 0.63F},
                                           {1.0F, 0.47F, 0.44F},
                                           {0.78F, 0.59F, 1.0F},
                                           {0.9F, 0.9F, 0.5F},
                                           {0.4F, 0.9F, 0.95F},
                                           {1.0F, 0.6F, 0.85F},
                                           {0.75F, 0.75F, 0.75F}}};
  const InputUnits& input = context.input_info.units;
  const DisplayUnit length = display_unit(input, Dimension::length);
  const DisplayUnit speed = display_unit(input, Dimension::velocity);
  const std::array units{display_unit(input, Colouring::density), display_unit(input, Dimension::mass), speed,
                         speed};
  std::array<LinePlot, 4> all;
  for (std::size_t k = 0; k < all.size(); ++k) {
    LinePlot& plot =
        all.at(k) = {with_unit_name("Radius", length),
                     fmt::format("{} at t = {}", with_unit_name(as_label(profile_names.at(k)), units.at(k)),
                                 time_text(analysis.time, input)),
                     k < 2};
    for (const ComponentAnalysis& component : analysis.components) {
      if (component.profile.size() < 2 || context.choices.look.of(component.label.index()).hidden) continue;
      PlotCurve curve{component_title(component.label.index(), context.input_info.view_settings,
                                      *context.frame->info->palette),
                      inks.at(plot.curves.size() % inks.size()),
                      {}};
      for (const Shell& shell : component.profile) {
        const std::array values{shell.density, shell.enclosed_mass,
                                glm::length(shell.dispersion) / std::numbers::sqrt3, shell.mean_velocity.z};
        // A shell of a few particles shows only their noise.
        if (shell.count >= 5)
          curve.points.emplace_back((k == 1 ? shell.outer : shell.radius()) * length.factor,
                                    values.at(k) * units.at(k).factor);
      }
      plot.curves.push_back(std::move(curve));
    }
  }
  return all;
}

}  // namespace

void ProfilesPanel::draw(const ViewContext& context) {
  Interface& ui = context.ui;
  if (context.input_info.box_side > 0)
    return faint_text("A periodic box has no centre. The Box tab has its spectrum and its haloes.");
  if (context.plays()) return faint_text("Open one of the snapshots to measure its profiles.");
  take_result(context);
  ImGui::BeginDisabled(measuring_.valid() || context.frame_capture.recording());
  if (ui.button("measure profiles", measuring_.valid() ? "Measuring…" : "Measure",
                "Find each component's radial profiles, as the command analyse does"))
    measuring_ = ask_run(context.run, [](ParticleSystem& system) {
      return dynamic_cast<Simulation&>(system).analyse({}).value();
    });
  ImGui::EndDisabled();
  if (!analysis_) return;
  ImGui::SameLine();
  if (ui.button("save profiles", "Save", "Write all four plots as a picture, and their numbers as a table"))
    save(context);
  combo(ui, {"profile", "Profile", "Components that are hidden on the Look tab are left out"}, shown_,
        profile_names);
  const LinePlot plot = profile_plots(context, *analysis_).at(shown_);
  const glm::vec2 corner = cursor_place();
  const glm::vec2 size(std::max(room_across(), 8 * ui.em()), 14 * ui.em());
  clickable_area(ui, "profile plot", size);
  const FontScope minor = ui.use_font(Font::minor);
  draw_items(*ImGui::GetWindowDrawList(), corner, plot_items(plot, size, ImGui::GetFontSize()));
  for (const PlotCurve& curve : plot.curves) {
    if (&curve != plot.curves.data()) ImGui::SameLine();
    keep_on_line(text_width(curve.name));
    coloured_text(curve.name, ImGui::ColorConvertFloat4ToU32({curve.ink.r, curve.ink.g, curve.ink.b, 1}));
  }
}

void ProfilesPanel::take_result(const ViewContext& context) {
  if (!measuring_.valid() || !is_ready(measuring_)) return;
  try {
    analysis_ = measuring_.get();
  } catch (const std::exception&) {
    context.messages.warn(current_failure());
  }
}

void ProfilesPanel::save(const ViewContext& context) const {
  tasks_.start("Saving the profiles", [folder = folder_, drawn = profile_plots(context, *analysis_),
                                       numbers = profiles_csv(*analysis_)] {
    const std::filesystem::path picture = unused_path(folder, "-profiles.png");
    const std::filesystem::path beside = std::filesystem::path(picture).replace_extension(".csv");
    write_png(picture, plot_image(drawn));
    OutputFile file(beside);
    file.write(numbers);
    file.commit();
    return fmt::format("{}, and {} beside it", picture.string(), beside.filename().string());
  });
}

}  // namespace polyglow
