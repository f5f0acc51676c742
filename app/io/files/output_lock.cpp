#include "app/io/files/output_lock.hpp"

#include <fmt/format.h>

#include <cerrno>

#include "app/io/files/output_file.hpp"
#include "compute/model/input_error.hpp"
#include "platform/file.hpp"

namespace polyglow {

OutputLock::OutputLock(const std::filesystem::path& output)
    : path_(hidden_beside(output, "lock")), descriptor_(open_lock(path_)) {
  if (descriptor_ < 0 && errno == EWOULDBLOCK)
    throw InputError(fmt::format(
        "another run is writing '{}' now; wait for it to end, or choose another name", output.string()));
}

OutputLock::~OutputLock() {
  if (descriptor_ >= 0) close_lock(path_, descriptor_);
}

}  // namespace polyglow
