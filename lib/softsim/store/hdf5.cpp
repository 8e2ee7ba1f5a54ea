#include "softsim/store/hdf5.hpp"

#include <array>
#include <cerrno>
#include <charconv>
#include <string_view>

namespace softsim::hdf5 {
namespace {

Id text_type(std::size_t bytes) {
  Id type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.get(), bytes));
  check(H5Tset_cset(type.get(), H5T_CSET_UTF8));
  if (bytes != H5T_VARIABLE) check(H5Tset_strpad(type.get(), H5T_STR_NULLPAD));
  return type;
}

void write_scalar(const Id& object, const char* name, hid_t type, const void* value) {
  const Id space(H5Screate(H5S_SCALAR));
  const Id attribute(H5Acreate2(object.get(), name, type, space.get(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.get(), type, value));
}

/// The attribute and its type, if it exists and is one value of that class.
std::optional<std::pair<Id, Id>> open_scalar(const Id& object, const char* name, H5T_class_t wanted) {
  if (check(H5Aexists(object.get(), name)) == 0) return std::nullopt;
  Id attribute(H5Aopen(object.get(), name, H5P_DEFAULT));
  Id type(H5Aget_type(attribute.get()));
  const Id space(H5Aget_space(attribute.get()));
  if (H5Tget_class(type.get()) != wanted || H5Sget_simple_extent_npoints(space.get()) != 1) return std::nullopt;
  return std::pair(std::move(attribute), std::move(type));
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock() {
  static std::recursive_mutex mutex;
  std::unique_lock held(mutex);
  // The library's clean-up at exit crashes on a file that a full disk kept it from closing.
  [[maybe_unused]] static const herr_t no_clean_up = H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return held;
}

void throw_last_failure() {
  int code = errno == ENOMEM ? ENOMEM : 0;
  std::string detail = "HDF5 gave no reason";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &detail);
  // The library passes on any other errno only inside its text.
  constexpr std::string_view marker = "errno = ";
  if (const std::size_t at = detail.find(marker); at != std::string::npos) {
    std::from_chars(&detail[at + marker.size()], detail.data() + detail.size(), code);
  }
  throw Failure(detail, code);
}

Id::~Id() {
  if (id_ < 0) return;
  const auto held = lock();
  H5Idec_ref(id_);
}

void Id::close() {
  if (id_ >= 0) check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)));
}

Id file_access() {
  Id access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_libver_bounds(access.get(), H5F_LIBVER_V18, H5F_LIBVER_V18));
  check(H5Pset_file_locking(access.get(), false, true));
  return access;
}

Id element_type(ElementType type, std::size_t bytes) {
  if (type == ElementType::text) return text_type(bytes);
  if (type == ElementType::float64) return Id(H5Tcopy(H5T_IEEE_F64LE));
  return Id(H5Tcopy(type == ElementType::int64 ? H5T_STD_I64LE : H5T_STD_U64LE));
}

Id make_space(std::span<const std::size_t> shape) {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return Id(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

std::vector<std::size_t> shape_of(const Id& dataset) {
  const Id space(H5Dget_space(dataset.get()));
  std::vector<hsize_t> sizes(static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space.get()))));
  check(H5Sget_simple_extent_dims(space.get(), sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

Rows::Rows(std::span<const std::size_t> shape, std::size_t first, std::size_t count) : file(make_space(shape)) {
  std::vector<hsize_t> start(shape.size());
  std::vector<hsize_t> sizes(shape.begin(), shape.end());
  start.at(0) = first;
  sizes.at(0) = count;
  memory = Id(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  check(H5Sselect_hyperslab(file.get(), H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr));
}

std::string stored_chunk(const Id& dataset, std::size_t first_row) {
  const std::array<hsize_t, H5S_MAX_RANK> corner{first_row};
  hsize_t size = 0;
  check(H5Dget_chunk_storage_size(dataset.get(), corner.data(), &size));
  std::string bytes(size, '\0');
  std::uint32_t skipped_filters = 0;
  check(H5Dread_chunk(dataset.get(), H5P_DEFAULT, corner.data(), &skipped_filters, bytes.data()));
  return bytes;
}

void write_attribute(const Id& object, const char* name, const std::string& text) {
  const char* const letters = text.c_str();  // Of variable length, which h5py reads as str and not bytes.
  write_scalar(object, name, text_type(H5T_VARIABLE).get(), static_cast<const void*>(&letters));
}

void write_attribute(const Id& object, const char* name, std::int64_t number) {
  write_scalar(object, name, H5T_STD_I64LE, &number);
}

std::optional<std::string> text_attribute(const Id& object, const char* name) {
  const auto opened = open_scalar(object, name, H5T_STRING);
  if (!opened) return std::nullopt;
  const auto& [attribute, type] = *opened;
  if (check(H5Tis_variable_str(type.get())) == 0) {
    std::string text(H5Tget_size(type.get()), '\0');
    check(H5Aread(attribute.get(), type.get(), text.data()));
    return text.substr(0, text.find('\0'));
  }
  char* letters = nullptr;
  check(H5Aread(attribute.get(), type.get(), static_cast<void*>(&letters)));
  std::string text = letters == nullptr ? "" : letters;
  H5free_memory(letters);
  return text;
}

std::optional<std::int64_t> integer_attribute(const Id& object, const char* name) {
  const auto opened = open_scalar(object, name, H5T_INTEGER);
  if (!opened) return std::nullopt;
  std::int64_t number = 0;
  check(H5Aread(opened->first.get(), H5T_NATIVE_INT64, &number));
  return number;
}

}  // namespace softsim::hdf5
