#include "app/ui/panels/box_panel.hpp"

#include <fmt/format.h>

#include "app/ui/widgets/spectrum_plot.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/model/cosmology/linear_spectrum.hpp"

namespace polyglow {
namespace {

constexpr std::size_t most_listed_haloes = 100;
/// After a flight to a halo, the picture's height spans this many of its rms radii.
constexpr double radii_in_view = 12;

void draw_spectrum(const ViewContext& context, const MeasuredBox& box) {
  if (box.spectrum.bins.empty()) return;
  const InputUnits& units = context.input_info.units;
  const DisplayUnit length = display_unit(units, Dimension::length);
  section(("Power spectrum at " + time_text(box.time, units)).c_str());
  draw_spectrum_plot(context.ui, box, length);
  if (!length.name.empty())
    faint_text(fmt::format("The power is in ({0})³, against k in 1/({0}).", length.name));
  if (!box.linear_powers.empty() && !box.has_own_spectrum)
    faint_text(fmt::format(
        "The file has no linear spectrum, so this one takes sigma_8 = {} and a spectral index of {}.",
        SpectrumShape().sigma_8, SpectrumShape().spectral_index));
}

void fly_to(const ViewContext& context, const Halo& halo) {
  Choices& choices = context.choices;
  const double radius = std::max(halo.radius, 1e-5 * context.input_info.box_side);
  choices.following = false;
  choices.path_preview.reset();
  context.rig.centre_on(halo.centre, context.input_info.box_side);
  context.rig.zoom_to(radii_in_view * radius);
  // A range that suits the filaments would leave the halo's middle in one colour.
  if (auto& range = choices.look.range; range && choices.colouring == Colouring::projected_density)
    range->y = std::max(range->y, round_to_two_digits(2 * halo.mass / (radius * radius)));
}

void draw_haloes(const ViewContext& context, std::span<const Halo> haloes) {
  section("Haloes");
  if (haloes.empty()) return faint_text(fmt::format("No group has {} particles.", fewest_in_halo));
  faint_text(fmt::format("{} have at least {} particles. Click one to fly there.", grouped(haloes.size()),
                         fewest_in_halo));
  const DisplayUnit mass = display_unit(context.input_info.units, Dimension::mass);
  for (std::size_t k = 0; k < std::min(haloes.size(), most_listed_haloes); ++k) {
    const Halo& halo = haloes[k];
    const std::string line =
        fmt::format("{}.  {}  ·  {} particles", k + 1, format_quantity(halo.mass * mass.factor, mass.name),
                    grouped(halo.count));
    if (list_item(context.ui, fmt::format("halo {}", k + 1), line, false)) fly_to(context, halo);
  }
}

}  // namespace

void BoxPanel::draw(const ViewContext& context) {
  if (!context.frame_capture.busy()) watch_.poll(context.run, context.status);
  if (!watch_.failure().empty()) warning_text("The box cannot be measured: " + watch_.failure() + ".");
  const std::optional<MeasuredBox>& box = watch_.latest();
  if (!box) return faint_text(watch_.failure().empty() ? "Measuring the box…" : "");
  draw_spectrum(context, *box);
  draw_haloes(context, box->haloes);
}

}  // namespace polyglow
