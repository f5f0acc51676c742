#include <windows.h>

#include "platform/memory_limit.hpp"
#include "platform/system.hpp"

namespace polyglow {

MemoryLimit memory_limit() {
  return shared_memory_limit();
}

MemoryLimit shared_memory_limit() {
  MemoryLimit least{installed_memory()};
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION job{};
  if (QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &job, sizeof job, nullptr) ==
      FALSE)
    return least;
  for (const SIZE_T bytes : {job.ProcessMemoryLimit, job.JobMemoryLimit}) {
    if (bytes > 0 && bytes < least.bytes) least = {bytes, "the job's limit is"};
  }
  return least;
}

}  // namespace polyglow
