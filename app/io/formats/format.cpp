#include "app/io/formats/format.hpp"

#include <array>
#include <set>

#include "app/io/formats/gadget/gadget.hpp"
#include "app/io/formats/hdf5/gadget_hdf5.hpp"
#include "app/io/formats/hdf5/hdf5_snapshot.hpp"
#include "app/io/formats/nemo/nemo.hpp"
#include "app/io/formats/numpy/npy.hpp"
#include "app/io/formats/table/csv.hpp"
#include "app/io/formats/table/table.hpp"
#include "app/io/formats/tipsy/tipsy.hpp"

namespace polyglow {
namespace {

constexpr unsigned table_traits =
    Format::groups | Format::softenings | Format::potentials | Format::accelerations | Format::columns;
constexpr unsigned hdf5_traits = table_traits | Format::time | Format::softening_kernel |
                                 Format::common_softening | Format::parts |
                                 Format::part_number_before_extension | Format::compression;
constexpr unsigned gadget_traits =
    Format::time | Format::units_file | Format::parts | Format::byte_orders | Format::choice_of_reals;
constexpr unsigned tipsy_traits = Format::softenings | Format::common_softening | Format::potentials |
                                  Format::time | Format::units_file | Format::byte_orders;

// clang-format off
constexpr std::array format_table{
    Format{.name = "csv", .family = "a text table", .extensions = ".csv .txt ",
           .traits = table_traits | Format::no_signature,
           .detect = is_table, .read = read_table, .write = write_table<','>},
    Format{.name = "tsv", .family = "a text table", .extensions = ".tsv ", .traits = table_traits,
           .write = write_table<'\t'>},
    Format{.name = "npy", .family = ".npy", .extensions = ".npy ", .traits = table_traits,
           .detect = is_npy, .read = read_npy, .write = write_npy, .field_storage = FieldStorage::records},
    Format{.name = "hdf5", .family = "HDF5", .extensions = ".hdf5 .h5 ", .traits = hdf5_traits,
           .detect = is_hdf5, .read = read_hdf5, .may_hold_particles = hdf5_may_hold_particles,
           .write = write_gadget_hdf5, .field_storage = FieldStorage::datasets},
    Format{.name = "npz", .family = ".npz", .traits = Format::columns, .detect = is_npz, .read = read_npz},
    Format{.name = "nemo", .family = "NEMO", .detect = is_nemo, .read = read_nemo},
    Format{.name = "gadget1", .family = "Gadget", .extensions = ".gadget .gadget1 .dat ", .traits = gadget_traits,
           .detect = is_gadget, .read = read_gadget, .write = write_gadget1,
           .field_storage = FieldStorage::gas_blocks, .convert = convert_for_gadget,
           .stored_type = gadget_type, .rounds = gadget1_rounds, .unusual_widths = gadget_unusual_widths},
    Format{.name = "gadget2", .family = "Gadget", .extensions = ".gadget2 ",
           .traits = gadget_traits | Format::potentials | Format::accelerations,
           .write = write_gadget2, .field_storage = FieldStorage::named_blocks, .convert = convert_for_gadget,
           .stored_type = gadget_type, .rounds = gadget2_rounds, .unusual_widths = gadget_unusual_widths},
    // Tipsy must follow Gadget, whose header has the count of disk particles where Tipsy has its 3 dimensions.
    Format{.name = "tipsy", .family = "Tipsy", .extensions = ".tipsy .std .bin ", .traits = tipsy_traits,
           .detect = is_tipsy, .read = read_tipsy, .write = write_standard_tipsy, .field_storage = FieldStorage::tipsy_rows,
           .conventions = tipsy_conventions, .convert = convert_for_tipsy, .implied_kernel = SofteningKernel::spline,
           .stored_type = tipsy_type, .rounds = tipsy_rounds, .sidecars = tipsy_sidecar_paths},
    Format{.name = "tipsy-native", .family = "Tipsy", .traits = tipsy_traits, .write = write_native_tipsy,
           .field_storage = FieldStorage::tipsy_rows,
           .conventions = tipsy_conventions, .convert = convert_for_tipsy, .implied_kernel = SofteningKernel::spline,
           .stored_type = tipsy_type, .rounds = tipsy_rounds, .sidecars = tipsy_sidecar_paths}};
// clang-format on

}  // namespace

std::span<const Format> all_formats() {
  return format_table;
}

std::string format_families(unsigned traits, std::string_view conjunction) {
  std::set<std::string_view> families;
  for (const Format& format : format_table) {
    if ((format.traits & traits) == traits) families.insert(format.family);
  }
  std::string list;
  for (const std::string_view family : families) {
    if (!list.empty())
      list += family == *families.rbegin() ? std::string(" ").append(conjunction).append(" ") : ", ";
    list += family;
  }
  return list;
}

}  // namespace polyglow
