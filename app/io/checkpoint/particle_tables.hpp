// The datasets of /Checkpoint that have a row for each particle, and the digest that guards their values.
#pragma once

#include "app/io/hdf5/hdf5_output.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {

/// Calls `table(name, values, width, stored)` for each of the devices' columns that a checkpoint stores. The
/// restart's parameters and run state decide which those are.
template <typename MaybeConstRestart, typename Visitor>
void visit_device_tables(MaybeConstRestart& restart, const Visitor& table) {
  const Parameters& parameters = restart.parameters;
  const Stored real = parameters.precision == Precision::fp64 ? Stored::f64 : Stored::f32;
  for (const Column column : columns_for(parameters, restart.run_state.extended)) {
    const ColumnInfo& info = info_of(column);
    if (info.dataset.empty()) continue;
    const bool vector = info.type == ColumnInfo::Type::real4;
    table(std::string(info.dataset), restart.columns.at(index_of(column)), vector ? 4U : 1U,
          vector ? real : Stored::f32);
  }
  if (parameters.adaptive()) table("Strides", restart.strides, 1U, Stored::u32);
}

inline constexpr const char* chosen_softenings_dataset = "ChosenSoftenings";

/// Returns those tables of a checkpoint, and its chosen softenings. They refer to the snapshot's restart.
std::vector<Hdf5Table> checkpoint_tables(const Snapshot& snapshot);

/// Collective. Returns the sum over all particles of a hash of each one's input index, of the snapshot's
/// values for it that a checkpoint gives back, and of its rows in the restart's tables. Changing any one
/// value changes the sum.
std::uint64_t checkpoint_digest(const Snapshot& snapshot, const Restart& restart);

}  // namespace polyglow
