#include <fmt/format.h>

#include "app/engine/failure.hpp"
#include "app/python/binding.hpp"
#include "compute/device/opencl.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow::python {
namespace {

std::string as_keyword(const OptionReference& reference) {
  const auto [kind, key, value] = reference;
  if (kind == OptionReference::Kind::command)
    return key == "devices" ? "polyglow.devices()" : as_flag(reference);
  if (kind == OptionReference::Kind::switch_on) return fmt::format("pass {}=True", key);
  return value.empty() ? std::string(key) : fmt::format("{}=\"{}\"", key, value);
}

void raise_as(const char* name, std::string_view message) {
  PyErr_SetObject(nb::module_::import_("polyglow._errors").attr(name).ptr(), message_for(message).ptr());
}

/// What it does not catch, nanobind translates.
void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    raise_as("InputError", error.what());
  } catch (const NotFinite& error) {
    raise_as("NotFiniteError", error.what());
  } catch (const Inaccurate& error) {
    raise_as("AccuracyError", error.what());
  } catch (const DeviceFault& error) {
    raise_as("DeviceError", error.what());
  } catch (const cl::Error& error) {
    raise_as("DeviceError", describe(error));
  } catch (const std::runtime_error& error) {
    raise_as("Error", error.what());
  }
}

}  // namespace

nb::str message_for(std::string_view message) {
  const std::string text = spell_options(message, as_keyword);
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

nb::list messages_for(std::span<const std::string> messages) {
  nb::list all;
  for (const std::string& message : messages) all.append(message_for(message));
  return all;
}

void bind_errors(nb::module_& /*module*/) {
  nb::register_exception_translator(translate);
}

}  // namespace polyglow::python
