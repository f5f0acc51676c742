// For programs that include it by this name.
#pragma once

#include "platform/child_process.hpp"
