// Loads a plug-in, calls it on three threads at once and closes it; and then calls it alone in the same way.
// It prints nothing, and exits with 0, if the answers are the same.
#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <thread>
#include <vector>

namespace {

std::array<double, 3> answers(const char* path, bool at_once) {
  std::array<double, 3> all{};
  void* plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) {
    std::puts(dlerror());
    return all;
  }
  const auto simulate = reinterpret_cast<double (*)(unsigned)>(dlsym(plugin, "simulate"));
  std::vector<std::jthread> threads;
  for (unsigned seed = 0; seed < all.size(); ++seed) {
    threads.emplace_back([&, seed] { all.at(seed) = simulate(seed); });
    if (!at_once) threads.back().join();
  }
  threads.clear();
  dlclose(plugin);
  return all;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::array together = answers(argv[1], true);
  return together == answers(argv[1], false) && together[0] > 0 && together[0] != together[1] ? 0 : 1;
}
