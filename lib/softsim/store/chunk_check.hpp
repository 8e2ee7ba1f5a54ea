#pragma once

#include <cstddef>

#include "softsim/store/hdf5.hpp"

namespace softsim::hdf5 {

/// Whether every chunk is there, with a size that it could have, and is marked as having passed through every filter.
///
/// The index of chunks has no checksum. The library trusts it, and reads past its buffers if it is damaged.
bool chunks_are_sound(const Dataset& dataset, std::size_t file_bytes);

}  // namespace softsim::hdf5
