#include "app/io/reports/density_file.hpp"

#include <fmt/format.h>

#include "app/io/files/output_file.hpp"
#include "app/io/formats/numpy/npy.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

void check_density_name(const std::filesystem::path& path) {
  if (const std::string ending = lower_case(path.extension().string()); ending != ".npy" && ending != ".csv")
    throw InputError(
        fmt::format("'{}' cannot hold projected density; end the name in .npy or .csv", path.string()));
}

void write_density(const std::filesystem::path& path, const DensityMap& map) {
  check_density_name(path);
  if (lower_case(path.extension().string()) == ".npy") return write_npy_array(path, map.values, map.width);
  const auto centred = [&](std::size_t place, std::size_t count) {
    return (static_cast<double>(place) - static_cast<double>(count - 1) / 2) * map.pixel;
  };
  write_together({&path, 1}, [&](OutputFile& file, std::size_t) {
    file.write("x,y,density\n");
    for (std::size_t i = 0; i < map.values.size(); ++i)
      file.write(fmt::format("{:.9g},{:.9g},{:.7g}\n", centred(i % map.width, map.width),
                             centred(map.height - 1 - i / map.width, map.height), map.values[i]));
  });
}

}  // namespace polyglow
