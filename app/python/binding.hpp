// What the parts of the module polyglow._engine have in common. The module is private: the Python code beside
// it converts units and arrays, and polyglow/_engine.pyi describes it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "app/setup/options.hpp"
#include "compute/model/run/series_times.hpp"

namespace polyglow::python {

namespace nb = nanobind;

template <typename Value>
using ArrayIn = nb::ndarray<const Value, nb::c_contig, nb::device::cpu>;
using ArrayOut = nb::ndarray<double, nb::c_contig, nb::device::cpu>;

template <typename Array>
auto span_of(const Array& array) {
  return std::span(array.data(), array.size());
}

/// Returns a NumPy array that owns the values. It has `width` columns, or is a list if that is 1.
template <typename Value>
nb::object numpy_array(std::vector<Value> values, std::size_t width = 1) {
  auto kept = std::make_unique<std::vector<Value>>(std::move(values));
  const std::array shape{kept->size() / width, width};
  Value* data = kept->data();
  const nb::capsule owner(kept.release(), [](void* own) noexcept {
    std::unique_ptr<std::vector<Value>>(static_cast<std::vector<Value>*>(own)).reset();
  });
  return nb::ndarray<nb::numpy, Value>(data, width == 1 ? 1 : 2, shape.data(), owner).cast();
}

/// Returns the arrays of a snapshot's particles, by their names in Python.
nb::dict particle_arrays(const Snapshot& snapshot);
/// Does the reverse, with arrays that Python has checked.
Snapshot snapshot_from(const nb::dict& arrays);

/// Spells a message's references to settings as keywords. Bytes that are not UTF-8 are replaced.
nb::str message_for(std::string_view message);
nb::list messages_for(std::span<const std::string> messages);

/// Converts keywords whose values are plain Python ones, in the system's units. Throws InputError for a bad
/// value.
Options options_from(const nb::dict& keywords);
/// Returns the value of each row of the table of settings.
nb::dict keywords_of(const Parameters& parameters);
/// Converts a number, or a text such as "2 Gyr". The message of an InputError calls it `name`.
GivenTime time_from(nb::handle value, std::string_view name);

void bind_errors(nb::module_& module);
void bind_settings(nb::module_& module);
void bind_input(nb::module_& module);
void bind_gravity(nb::module_& module);
void bind_run(nb::module_& module);

}  // namespace polyglow::python
