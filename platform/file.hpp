// Writes files through descriptors, which no child process inherits. A call that fails sets errno.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace polyglow {

bool may_write(const std::filesystem::path& path);

/// Creates a file that must not exist yet, and marks it as in use until it is closed. Returns -1 on failure.
int create_temporary(const std::filesystem::path& path);
/// Opens a temporary file that exists, to write some of its bytes while other processes write others. Returns
/// -1 on failure.
int join_temporary(const std::filesystem::path& path);
/// Opens a device, a pipe, /dev/stdout or /dev/stderr for writing. Returns -1 on failure.
int open_stream(const std::filesystem::path& path);
void close_descriptor(int descriptor);

/// Creates the file if need be, and locks it. Returns -1 on failure, with EWOULDBLOCK if another process
/// holds the lock.
int open_lock(const std::filesystem::path& path);
/// Releases the lock, and removes its file.
void close_lock(const std::filesystem::path& path, int descriptor);

bool write_all(int descriptor, std::string_view bytes);
bool write_all_at(int descriptor, std::uint64_t offset, std::string_view bytes);
/// Waits until the bytes are on the disk.
bool sync_descriptor(int descriptor);

/// Renames the temporary file to `path`, replacing any file there atomically. The temporary file may still be
/// open.
bool replace_with_temporary(const std::filesystem::path& path, const std::filesystem::path& temporary);
/// Removes a temporary file, unless a process still has it open from create_temporary().
void remove_if_abandoned(const std::filesystem::path& temporary);

}  // namespace polyglow
