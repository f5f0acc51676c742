#include "compute/model/cosmology/box_request.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "compute/model/cosmology/box.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

void apply_cosmology(const BoxRequest& request, const Conventions& conventions, Snapshot& snapshot) {
  if (!snapshot.cosmology) {
    if (!request.redshift && (snapshot.time <= 0 || snapshot.time >= 1.001))
      throw InputError(fmt::format("its time, {}, is no scale factor; add the redshift to {}", snapshot.time,
                                   option_name("cosmology")));
    snapshot.cosmology = {.redshift = redshift_at(snapshot.time), .conventions = conventions};
  }
  Cosmology& own = *snapshot.cosmology;
  if (own.omega_matter == 0 && own.omega_lambda == 0 && request.omega_matter)
    own.omega_lambda = 1 - *request.omega_matter;
  own.omega_matter = request.omega_matter.value_or(own.omega_matter);
  own.omega_lambda = request.omega_lambda.value_or(own.omega_lambda);
  own.hubble = request.hubble.value_or(own.hubble);
  if (!request.redshift) return;
  own.redshift = *request.redshift;
  snapshot.time = own.scale_factor();
}

}  // namespace

BoxRequest BoxRequest::over(const BoxRequest& other) const {
  BoxRequest both{side ? side : other.side};
  for (const CosmologyValue& key : cosmology_values)
    both.*key.member = this->*key.member ? this->*key.member : other.*key.member;
  return both;
}

void set_cosmology_value(BoxRequest& request, std::string_view name, double value) {
  const auto key = std::ranges::find(cosmology_values, name, &CosmologyValue::name);
  if (key == cosmology_values.end() || request.*key->member)
    throw InputError("some of omega_matter, omega_lambda, h and redshift, each once and with a number");
  if (std::isnan(value) || value < key->least || value > key->most)
    throw InputError(fmt::format("one whose {} is from {} to {}", name, key->least, key->most));
  request.*key->member = value;
}

void apply_box_request(const BoxRequest& request, const Conventions& conventions, Snapshot& snapshot) {
  const auto state = [&] { return std::tuple(snapshot.box_size, snapshot.periodic, snapshot.cosmology); };
  const auto before = state();
  if (request.is_cosmological()) apply_cosmology(request, conventions, snapshot);
  if (request.side) {
    snapshot.box_size = *request.side;
    make_periodic(snapshot);
  }
  if (state() == before) return;
  snapshot.restart.reset();
  snapshot.lineage.clear();
}

}  // namespace polyglow
