// The header of a binary Gadget file: the 256 bytes of GADGET-1 to 3, or GADGET-4's own.
#pragma once

#include "app/io/formats/gadget/gadget_parts.hpp"
#include "app/io/formats/units/gadget_parameters.hpp"

namespace polyglow {

inline constexpr std::size_t gadget_header_bytes = 256;

struct GadgetHeader {
  PartHeader part;
  NamedNumbers parameters;  ///< They have the names that HDF5 files use.
};

/// Returns whether a header can have this size. That of GADGET-4's depends on its count of types.
bool is_gadget_header_size(std::size_t bytes);
GadgetHeader decode_gadget_header(std::string_view bytes, bool swapped);
/// Returns the 256-byte form, which GADGET-4 reads too if it is built with GADGET2_HEADER.
std::string encode_gadget_header(const GadgetHeader& header, bool swapped);

}  // namespace polyglow
