// The names under which an analysis is reported, in every front end.
#pragma once

#include "app/io/reports/json.hpp"
#include "compute/model/analysis/analysis.hpp"

namespace polyglow {

using NamedValues = std::vector<std::pair<std::string, double>>;

/// Returns an object with "time", "components" and "orbits". A component's "profile" has a list for each of
/// its quantities.
Json analysis_json(const Analysis& analysis);

/// Returns the profiles as comma-separated text, with a row for each shell of each component.
std::string profiles_csv(const Analysis& analysis);

/// Returns the columns that an analysis adds to a row of diagnostics, such as disk1_bound_mass. Their names
/// depend only on outline_analysis().
NamedValues diagnostics_columns(const Analysis& analysis);

}  // namespace polyglow
