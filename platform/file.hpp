// Writing files through descriptors, which no child process inherits. A failure sets errno.
#pragma once

#include <filesystem>
#include <string_view>

namespace polyglow {

bool may_write(const std::filesystem::path& path);

/// Makes a file that must not exist, and marks it as in use until it is closed. Returns -1 if it cannot.
int create_temporary(const std::filesystem::path& path);
/// For a device, a pipe, /dev/stdout or /dev/stderr.
int open_stream(const std::filesystem::path& path);
void close_descriptor(int descriptor);

/// Makes the file if need be, and locks it. Returns -1 if it cannot, with EWOULDBLOCK if another process has
/// it.
int open_lock(const std::filesystem::path& path);
/// Removes the file too.
void close_lock(const std::filesystem::path& path, int descriptor);

bool write_all(int descriptor, std::string_view bytes);
/// Waits until the bytes are on the disk.
bool sync_descriptor(int descriptor);

/// At one stroke. The draft may be open.
bool replace_with_temporary(const std::filesystem::path& path, const std::filesystem::path& temporary);
/// Removes it unless a process still has it from create_temporary().
void remove_if_abandoned(const std::filesystem::path& temporary);

}  // namespace polyglow
