#include "app/python/binding.hpp"

NB_MODULE(_engine, module) {
  using namespace polyglow::python;
  // A simulation that a daemon thread or a traceback still holds at exit is no fault of the user's.
  nanobind::set_leak_warnings(false);
  module.attr("version") = POLYGLOW_VERSION;
  bind_errors(module);
  bind_settings(module);
  bind_input(module);
  bind_gravity(module);
  bind_run(module);
}
