#define POLYGLOW_KNOWS_ENGINE
#include "app/library/public_errors.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <typeindex>

namespace polyglow {
namespace {

/// Returns the exact type of the exception that the library's caller gets.
template <typename Thrown>
std::type_index public_type_of(const Thrown& thrown) {
  try {
    try {
      std::rethrow_exception(std::make_exception_ptr(thrown));
    } catch (const std::exception&) {
      throw_public_error();
    }
  } catch (const std::exception& error) {
    return typeid(error);
  }
}

TEST(PublicErrors, AreDeviceErrorsForFaultsOfDevices) {
  const std::type_index device_error = typeid(v1::DeviceError);
  EXPECT_EQ(public_type_of(DeviceFault("no driver")), device_error);
  EXPECT_EQ(public_type_of(WorkersLost({{0, "it hung"}})), device_error);
  EXPECT_EQ(public_type_of(cl::Error(CL_OUT_OF_RESOURCES, "clFinish")), device_error);
}

TEST(PublicErrors, AreNotDeviceErrorsForAnythingElse) {
  const std::type_index plain = typeid(v1::Error);
  EXPECT_EQ(public_type_of(std::logic_error("a bug")), plain);
  EXPECT_EQ(public_type_of(std::runtime_error("unknown")), plain);
  EXPECT_EQ(public_type_of(std::bad_optional_access()), plain);
  EXPECT_EQ(
      public_type_of(std::filesystem::filesystem_error("write", std::make_error_code(std::errc::io_error))),
      plain);
  EXPECT_EQ(public_type_of(std::bad_alloc()), std::type_index(typeid(std::bad_alloc)));
  EXPECT_EQ(public_type_of(InputError("bad")), std::type_index(typeid(v1::InputError)));
  EXPECT_EQ(public_type_of(v1::InputError("bad")), std::type_index(typeid(v1::InputError)));
  EXPECT_EQ(public_type_of(NotFinite("overflow")), std::type_index(typeid(v1::NotFiniteError)));
  EXPECT_EQ(public_type_of(Inaccurate("wrong")), std::type_index(typeid(v1::AccuracyError)));
}

TEST(PublicErrors, UseTheLibrarysNamesAndKeepAUsersText) {
  EXPECT_EQ(spell_for_library("'--dt.csv': " + option_name("dt") + ", " + option_name("G") + ", " +
                              option_name("precision", "single") + ", " + switch_on("trust") + ", " +
                              command_name("devices")),
            "'--dt.csv': time_step, gravitational_constant, Precision::fp32, set trust, list_devices()");
}

}  // namespace
}  // namespace polyglow
