// Keeps every driver loaded. What Mesa allocates once would look like a leak after it was unloaded.
#include <dlfcn.h>

int dlclose(void* /*handle*/) noexcept {
  return 0;
}
