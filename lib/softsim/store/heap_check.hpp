#pragma once

#include <istream>

namespace softsim::hdf5 {

/// Whether the objects in each global heap of an HDF5 file follow one another to its end.
///
/// Those heaps hold text attributes, and are the one structure with no checksum. The library trusts the sizes in them,
/// and spins or crashes on a damaged one. It does not say where they are, so this finds them by their signature.
bool heaps_are_sound(std::istream& file);

}  // namespace softsim::hdf5
