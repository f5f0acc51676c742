// Includes toml++ with the configuration that this folder's sources need.
#pragma once

// When it is used as headers alone, toml++ would fail an assertion on some damaged files before it reported
// them.
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>
