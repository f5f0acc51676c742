#include <fmt/ranges.h>

#include "app/hosted/engine_thread.hpp"
#include "app/hosted/hosted_run.hpp"
#include "app/io/reports/analysis_report.hpp"
#include "app/python/waiting.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow::python {
namespace {

using BoundRun = OnThread<HostedRun>;
using Triple = std::array<double, 3>;

/// Returns `work(run, stop)`, which is called on the run's thread. It is stopped if Python raises meanwhile.
template <typename Work>
auto ask(BoundRun& run, const Work& work, const std::function<void()>& on_wait = {}) {
  std::optional<std::invoke_result_t<Work, HostedRun&, std::stop_token>> answer;
  without_gil(
      [&](const std::stop_token& stop, const auto& while_waiting) {
        run.call([&](HostedRun& own) { answer.emplace(work(own, stop)); }, while_waiting);
      },
      on_wait);
  return std::move(*answer);
}

/// Returns `work(run)`, for work that cannot be stopped.
template <typename Work>
auto call(BoundRun& run, const Work& work) {
  const nb::gil_scoped_release released;
  return run.call(work);
}

void start_run(BoundRun* place, OpenedInput& input, const nb::dict& keywords) {
  Options options = options_from(keywords);
  options.input = input.name();
  const nb::gil_scoped_release released;
  std::construct_at(place, [&](std::optional<HostedRun>& run) { run.emplace(options, std::move(input)); });
}

PictureRequest picture_from(const nb::dict& view) {
  const auto vector = [&](const char* key) {
    const auto own = nb::cast<std::optional<Triple>>(view[key]);
    return own ? std::optional(glm::dvec3((*own)[0], (*own)[1], (*own)[2])) : std::nullopt;
  };
  const auto [width, height] = nb::cast<std::pair<int, int>>(view["size"]);
  PictureRequest request{width,
                         height,
                         vector("target"),
                         vector("direction"),
                         vector("up"),
                         nb::cast<std::optional<double>>(view["distance"]),
                         {},
                         nb::cast<double>(view["exposure"]),
                         nb::cast<bool>(view["legend"])};
  if (const auto name = nb::cast<std::optional<std::string>>(view["colour_by"])) {
    // A field is chosen by a scene, which has its name.
    const auto names = std::span(colouring_names).first(static_cast<std::size_t>(Colouring::field));
    const auto found = std::ranges::find(names, *name);
    if (found == names.end())
      throw InputError(fmt::format("colour_by must be one of '{}'", fmt::join(names, "', '")));
    request.colouring = static_cast<Colouring>(found - names.begin());
  }
  return request;
}

void bind_steps(nb::class_<BoundRun>& type) {
  type.def("clock",
           [](BoundRun& run) {
             return call(run, [](HostedRun& own) {
               return std::pair(own.simulation().time(), own.simulation().step());
             });
           })
      .def("time_of",
           [](BoundRun& run, nb::handle value, const std::string& name) {
             const GivenTime time = time_from(value, name);
             return call(run, [&](const HostedRun& own) { return time.in(own.input_units(), name); });
           })
      .def("advance",
           [](BoundRun& run, std::size_t most, bool backwards) {
             return ask(run, [&](HostedRun& own, const std::stop_token& stop) {
               own.simulation().set_backwards(backwards);
               return own.simulation().advance(most, stop);
             });
           })
      .def("advance_towards",
           [](BoundRun& run, double end) {
             return ask(run, [&](HostedRun& own, const std::stop_token& stop) {
               const bool more = own.advance_towards(end, stop);
               return std::pair(more, own.simulation().time());
             });
           })
      .def("schedule",
           [](BoundRun& run) {
             const RunSchedule schedule = call(run, [](const HostedRun& own) { return own.schedule(); });
             return nb::make_tuple(schedule.until, schedule.series.every, schedule.series.at);
           })
      .def_static("series_includes",
                  [](double every, std::vector<double> at, double time) {
                    return SeriesTimes{every, std::move(at)}.includes(time);
                  })
      .def_static("next_stop", [](double every, std::vector<double> at, double time, double end) {
        return SeriesTimes{every, std::move(at)}
            .next_stop({.time = time, .backwards = end < time}, end)
            .value();
      });
}

void bind_queries(nb::class_<BoundRun>& type) {
  type.def("particles",
           [](BoundRun& run) {
             return particle_arrays(
                 call(run, [](HostedRun& own) { return own.simulation().capture().value().snapshot(); }));
           })
      .def("forces",
           [](BoundRun& run) {
             const std::vector<Force> forces = ask(run, [](HostedRun& own, const std::stop_token& stop) {
               return own.simulation().measure(stop) ? own.simulation().forces() : std::vector<Force>();
             });
             std::vector<double> accelerations;
             std::vector<double> potentials;
             for (const auto& [acceleration, potential] : forces) {
               accelerations.insert(accelerations.end(), {acceleration.x, acceleration.y, acceleration.z});
               potentials.push_back(potential);
             }
             return nb::make_tuple(numpy_array(std::move(accelerations), 3),
                                   numpy_array(std::move(potentials)));
           })
      .def("find_forces_at",
           [](BoundRun& run, const ArrayIn<double>& targets, const ArrayOut& accelerations,
              const ArrayOut& potentials) {
             ask(run, [&](HostedRun& own, const std::stop_token& stop) {
               return own.find_forces_at(span_of(targets), {span_of(accelerations), span_of(potentials)},
                                         stop);
             });
           })
      .def("totals",
           [](BoundRun& run) {
             const Totals totals = ask(run, [](HostedRun& own, const std::stop_token& stop) {
                                     return own.simulation().measure(stop);
                                   }).value();
             return nb::make_tuple(totals.kinetic, totals.potential,
                                   Triple{totals.momentum.x, totals.momentum.y, totals.momentum.z});
           })
      .def(
          "analyse",
          [](BoundRun& run, std::optional<std::size_t> bins, std::vector<double> edges) {
            const AnalysisRequest request{bins, std::move(edges)};
            return one_line(analysis_json(ask(run, [&](HostedRun& own, const std::stop_token& stop) {
                                            return own.simulation().analyse(request, stop);
                                          }).value()));
          },
          nb::arg().none(), nb::arg())
      .def("count",
           [](BoundRun& run) { return call(run, [](HostedRun& own) { return own.simulation().count(); }); })
      .def("devices",
           [](BoundRun& run) {
             return call(run, [](HostedRun& own) { return own.simulation().plan().devices; });
           })
      .def("settings",
           [](BoundRun& run) {
             return keywords_of(call(run, [](HostedRun& own) { return own.simulation().parameters(); }));
           })
      .def("choices",
           [](BoundRun& run) {
             return messages_for(
                 call(run, [](HostedRun& own) { return choice_lines(own.simulation().parameters()); }));
           })
      .def("input_notes",
           [](BoundRun& run) {
             return messages_for(call(run, [](const HostedRun& own) { return own.input_notes(); }));
           })
      .def("warnings", [](BoundRun& run) {
        return messages_for(call(run, [](const HostedRun& own) { return own.warnings(); }));
      });
}

void bind_changes(nb::class_<BoundRun>& type) {
  type.def("kick",
           [](BoundRun& run, const ArrayIn<double>& changes) {
             std::vector<glm::dvec3> vectors(changes.size() / 3);
             for (std::size_t k = 0; k < changes.size(); ++k)
               vectors[k / 3][static_cast<int>(k % 3)] = changes.data()[k];
             call(run, [&](HostedRun& own) { own.simulation().kick(vectors); });
           })
      .def("replace",
           [](BoundRun& run, const nb::dict& arrays, bool keeps_softenings) {
             Snapshot snapshot = snapshot_from(arrays);
             call(run, [&](HostedRun& own) {
               if (keeps_softenings) snapshot.softenings = own.softenings();
               own.replace(std::move(snapshot));
             });
           })
      .def("retune",
           [](BoundRun& run, const nb::dict& keywords) {
             const Options options = options_from(keywords);
             call(run, [&](HostedRun& own) { own.retune(options); });
           })
      .def("set_parameter",
           [](BoundRun& run, const std::string& name, double value) {
             call(run, [&](HostedRun& own) { own.set_force_parameter(name, value); });
           })
      .def("clear_external_forces",
           [](BoundRun& run) { call(run, [](HostedRun& own) { own.clear_external_forces(); }); });
}

void bind_outputs(nb::class_<BoundRun>& type) {
  using Path = const std::filesystem::path&;
  type.def("save",
           [](BoundRun& run, Path path, const std::string& format, bool potentials, bool accelerations) {
             return messages_for(call(run, [&](HostedRun& own) {
               return own.files().save(own.simulation(), {path, format, potentials, accelerations});
             }));
           })
      .def("checkpoint",
           [](BoundRun& run, Path path, bool overwrite) {
             call(run, [&](HostedRun& own) { own.files().checkpoint(own.simulation(), path, overwrite); });
           })
      .def("camera",
           [](BoundRun& run, const nb::dict& view) {
             const PictureRequest request = picture_from(view);
             const Camera camera = call(
                 run, [&](HostedRun& own) { return own.pictures().view(own.simulation(), request).camera; });
             const auto triple = [](glm::dvec3 vector) { return Triple{vector.x, vector.y, vector.z}; };
             return nb::make_tuple(triple(camera.target), triple(-camera.forward()), triple(camera.up()),
                                   camera.distance);
           })
      .def(
          "render",
          [](BoundRun& run, const nb::dict& view, const std::optional<std::filesystem::path>& path) {
            const PictureRequest request = picture_from(view);
            return numpy_array(call(run, [&](HostedRun& own) {
              Image image = own.pictures().render(own.simulation(), request);
              if (path) write_png(*path, image);
              return std::move(image.pixels);
            }));
          },
          nb::arg(), nb::arg().none())
      .def("record",
           [](BoundRun& run, const nb::dict& video, const nb::dict& view, const nb::callable& report) {
             const VideoRequest wanted{nb::cast<std::filesystem::path>(video["path"]),
                                       nb::cast<std::optional<double>>(video["until"]),
                                       nb::cast<std::optional<std::size_t>>(video["frames"]),
                                       nb::cast<double>(video["fps"]), nb::cast<bool>(video["overwrite"])};
             const PictureRequest request = picture_from(view);
             std::atomic<double> done = 0;
             ask(
                 run,
                 [&](HostedRun& own, const std::stop_token& stop) {
                   return own.pictures().record(own.simulation(), wanted, request, stop,
                                                [&](double part) { done = part; });
                 },
                 [&] { report(done.load()); });
           });
}

}  // namespace

void bind_run(nb::module_& module) {
  nb::class_<BoundRun> type(module, "Run");
  type.def("__init__", start_run);
  bind_steps(type);
  bind_queries(type);
  bind_changes(type);
  bind_outputs(type);
}

}  // namespace polyglow::python
