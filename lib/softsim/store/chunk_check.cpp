#include "softsim/store/chunk_check.hpp"

namespace softsim::hdf5 {

bool chunks_are_sound(const Dataset& dataset, std::size_t file_bytes) {
  constexpr hsize_t checksum_bytes = 4;
  const Id creation(H5Dget_create_plist(dataset.id.get()));
  if (H5Pget_layout(creation.get()) != H5D_CHUNKED || dataset.shape[0] == 0 || dataset.row_bytes == 0) return true;
  std::vector<hsize_t> chunk(dataset.shape.size());
  check(H5Pget_chunk(creation.get(), static_cast<int>(chunk.size()), chunk.data()));
  hsize_t plain_bytes = H5Tget_size(dataset.type.get());
  for (const hsize_t size : chunk) plain_bytes *= size;
  const bool is_filtered = check(H5Pget_nfilters(creation.get())) > 0;

  std::vector<hsize_t> corner(chunk.size());
  std::string bytes;
  for (std::size_t left = file_bytes; corner[0] < dataset.shape[0]; left -= bytes.size()) {
    hsize_t size = 0;
    if (H5Dget_chunk_storage_size(dataset.id.get(), corner.data(), &size) < 0 || size > left ||
        (is_filtered ? size <= checksum_bytes : size != plain_bytes)) {
      return false;
    }
    bytes.resize(size);
    std::uint32_t skipped_filters = 0;
    check(H5Dread_chunk(dataset.id.get(), H5P_DEFAULT, corner.data(), &skipped_filters, bytes.data()));
    if (skipped_filters != 0) return false;
    std::size_t axis = corner.size() - 1;
    for (; axis > 0 && corner[axis] + chunk[axis] >= dataset.shape[axis]; --axis) corner[axis] = 0;
    corner[axis] += chunk[axis];
  }
  return true;
}

}  // namespace softsim::hdf5
