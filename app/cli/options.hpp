// For programs that include it by this name.
#pragma once

#include "app/setup/options.hpp"
