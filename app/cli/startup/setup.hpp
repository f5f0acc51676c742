#pragma once

#include "app/setup/choices.hpp"

namespace polyglow {

/// Checks the outputs, loads the input, finds the devices and fills in the defaults, which it prints.
/// With no input it makes a collision sized for the chosen devices.
Setup set_up(const Options& options, Cluster& cluster);

/// Remembers a force that the user has agreed to run, so that the run's own files open without a question.
void remember_force(const Parameters& parameters);

}  // namespace polyglow
