// Replaces dlclose() in sanitized programs, so that every driver stays loaded. Memory that Mesa allocates
// once would look like a leak after Mesa was unloaded.
#include <dlfcn.h>

int dlclose(void* /*handle*/) noexcept {
  return 0;
}
