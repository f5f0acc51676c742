// A user's force is code, and on a CPU device it can do all that the user can. This keeps the code that the
// user has agreed to run, in the folder for configuration. It keeps the text itself, so no other can pass for
// it.
#pragma once

#include "compute/model/external_forces.hpp"

namespace polyglow {

/// Whether this very code is built in, or was trusted before.
bool is_trusted_code(const std::string& code);

/// Whether what is saved in the force's file may be loaded as its next version: the file holds this code now,
/// or has held trusted code. A received checkpoint can name any file.
bool may_watch_file(const UserForce& force);

/// Remembers the code, and its file. Returns why it could not, or nothing.
std::string remember_trusted(const UserForce& force);

/// With nothing that a terminal would act on, or that could hide a part of it.
std::string visible_text(std::string_view text);

}  // namespace polyglow
