#include "app/hosted/engine_thread.hpp"
#include "app/hosted/hosted_gravity.hpp"
#include "app/python/waiting.hpp"

namespace polyglow::python {
namespace {

using BoundGravity = OnThread<HostedGravity>;

void start_gravity(BoundGravity* place, const nb::dict& keywords) {
  const Options options = options_from(keywords);
  const nb::gil_scoped_release released;
  std::construct_at(place, [&](std::optional<HostedGravity>& gravity) { gravity.emplace(options); });
}

void find_forces(BoundGravity& gravity, const ArrayIn<double>& masses, const ArrayIn<double>& positions,
                 const ArrayIn<double>& softenings, const std::optional<ArrayIn<double>>& targets,
                 const nb::dict& keywords, const ArrayOut& accelerations, const ArrayOut& potentials) {
  const Preferences wanted = options_from(keywords).preferences;
  const ForceProblem problem{span_of(masses), span_of(positions), span_of(softenings),
                             targets ? std::optional(span_of(*targets)) : std::nullopt};
  without_gil([&](const std::stop_token& stop, const auto& while_waiting) {
    gravity.call(
        [&](HostedGravity& own) {
          own.find(problem, wanted, {span_of(accelerations), span_of(potentials)}, stop);
        },
        while_waiting);
  });
}

nb::list list_all_devices() {
  std::vector<DeviceInfo> devices;
  {
    const nb::gil_scoped_release released;
    // Drivers start threads here, which would otherwise inherit the caller's floating-point environment.
    EngineThread().call([&] { devices = take_inventory().devices; });
  }
  nb::list all;
  for (const DeviceInfo& own : devices)
    all.append(nb::make_tuple(own.index, message_for(own.name), message_for(own.platform),
                              own.type == DeviceType::gpu, own.memory_bytes, own.fp64));
  return all;
}

}  // namespace

void bind_gravity(nb::module_& module) {
  module.def("devices", list_all_devices);
  nb::class_<BoundGravity>(module, "Gravity")
      .def("__init__", start_gravity)
      .def("find", find_forces, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
           nb::arg().noconvert(), nb::arg().noconvert());
}

}  // namespace polyglow::python
