// toml++, for this folder's sources.
#pragma once

// As headers alone, it would assert on some damaged files before it came to refuse them.
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>
