// A user's force is code, and on a CPU device it can do all that the user can. These functions record, in the
// folder for configuration, the code that the user has agreed to run. The whole text is stored and compared,
// so no other code can pass for it.
#pragma once

#include "compute/model/physics/external_forces.hpp"

namespace polyglow {

/// Returns whether exactly this code is built in, or was trusted before.
bool is_trusted_code(const std::string& code);

/// Returns whether edits to the force's file may be loaded as they are saved. The file must hold this code
/// now, or have held trusted code, because a checkpoint from someone else can name any file.
bool may_watch_file(const UserForce& force);

/// Records the code and its file as trusted. Returns why it could not, or an empty string.
std::string remember_trusted(const UserForce& force);

/// Returns code in a form that is safe to show: without any character that a terminal would act on, or that
/// could hide a part of it.
std::string visible_text(std::string_view text);

}  // namespace polyglow
