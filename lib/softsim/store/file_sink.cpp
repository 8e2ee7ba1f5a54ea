#include "softsim/store/file_sink.hpp"

#include <hdf5_hl.h>

#include <algorithm>

#include "softsim/core/hash.hpp"
#include "softsim/core/version.hpp"
#include "softsim/store/seal.hpp"

namespace softsim {
namespace {

using hdf5::check;
using hdf5::Id;

/// Small enough to stay in a reader's cache of 1 MB a dataset.
constexpr std::size_t chunk_bytes = std::size_t{256} * 1024;

/// With time tracking on, two runs would never be equal byte for byte.
Id timeless(hid_t kind) {
  Id list(H5Pcreate(kind));
  check(H5Pset_obj_track_times(list.get(), false));
  return list;
}

Id dataset_creation(const Field& field, std::size_t chunk_rows) {
  Id list = timeless(H5P_DATASET_CREATE);
  const std::vector<std::size_t> shape = field.shape();
  std::vector<hsize_t> chunk(shape.begin(), shape.end());
  chunk[0] = chunk_rows;
  std::ranges::replace(chunk, hsize_t{0}, hsize_t{1});
  check(H5Pset_chunk(list.get(), static_cast<int>(chunk.size()), chunk.data()));
  if (field.type != ElementType::text) check(H5Pset_shuffle(list.get()));
  check(H5Pset_deflate(list.get(), 1));
  check(H5Pset_fletcher32(list.get()));
  return list;
}

/// With no cache, a chunk gets its place in the file as it is written.
Id uncached() {
  Id list(H5Pcreate(H5P_DATASET_ACCESS));
  check(H5Pset_chunk_cache(list.get(), 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT));
  return list;
}

std::array<hsize_t, H5S_MAX_RANK> corner_of(const FileSink::Chunk& chunk) { return {chunk.first_row}; }

}  // namespace

FileSink::FileSink(const std::filesystem::path& path) {
  const auto held = hdf5::lock();
  file_ = Id(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, timeless(H5P_FILE_CREATE).get(), hdf5::file_access().get()));
}

void FileSink::declare(const Field& field) {
  backlog_.finish();
  const auto held = hdf5::lock();
  make_groups(field.path);
  const std::size_t chunk_rows =
      field.is_empty() ? 0 : std::clamp<std::size_t>(chunk_bytes / field.row_bytes(), 1, field.dimensions[0]->size);
  content_.add(field.path, {});
  Id type = hdf5::element_type(field.type, field.element_bytes);
  Id dataset(H5Dcreate2(file_.get(), field.path.c_str(), type.get(), hdf5::make_space(field.shape()).get(), H5P_DEFAULT,
                        dataset_creation(field, chunk_rows).get(), uncached().get()));
  if (!field.units.empty()) hdf5::write_attribute(dataset, "units", field.units);
  if (field.type == ElementType::text) hdf5::write_attribute(dataset, "_Encoding", "utf-8");
  if (field.is_coordinate) {
    check(H5DSset_scale(dataset.get(), field.dimensions[0]->name.c_str()));
    coordinates_[field.path] = dataset.get();
  } else {
    const std::string group = field.path.substr(0, field.path.rfind('/') + 1);
    for (unsigned axis = 0; axis < field.dimensions.size(); ++axis) {
      check(H5DSattach_scale(dataset.get(), coordinates_.at(group + field.dimensions[axis]->name), axis));
    }
  }
  datasets_.push_back({field, std::move(dataset), std::move(type), chunk_rows});
}

void FileSink::append(std::size_t field, std::span<const std::byte> rows) {
  Dataset& dataset = datasets_[field];
  content_.add(dataset.field.path, rows);
  while (!rows.empty()) {
    const std::size_t whole = std::min(dataset.chunk_rows, dataset.field.dimensions[0]->size - dataset.rows_written) *
                              dataset.field.row_bytes();
    if (whole == 0) throw std::logic_error(dataset.field.path + " was given more rows than it has");
    const std::span<const std::byte> taken = rows.first(std::min(rows.size(), whole - dataset.waiting.size()));
    dataset.waiting.reserve(whole);
    dataset.waiting.insert(dataset.waiting.end(), taken.begin(), taken.end());
    rows = rows.subspan(taken.size());
    if (dataset.waiting.size() == whole) write_waiting(field);
  }
}

void FileSink::write_waiting(std::size_t field) {
  Dataset& dataset = datasets_[field];
  const std::size_t count = dataset.waiting.size() / dataset.field.row_bytes();
  const std::size_t bytes = dataset.waiting.size();
  // `declare` finishes the backlog first, so the dataset stays where it is.
  backlog_.add(
      [&dataset, first = dataset.rows_written, count, rows = std::exchange(dataset.waiting, {})] {
        const auto held = hdf5::lock();
        const hdf5::Rows spaces(dataset.field.shape(), first, count);
        check(H5Dwrite(dataset.id.get(), dataset.type.get(), spaces.memory.get(), spaces.file.get(), H5P_DEFAULT,
                       rows.data()));
      },
      bytes);
  written_.push_back({field, dataset.rows_written});
  dataset.rows_written += count;
}

std::string FileSink::stored_bytes(const Chunk& chunk) {
  backlog_.finish();
  const auto held = hdf5::lock();
  return hdf5::stored_chunk(datasets_.at(chunk.field).id, chunk.first_row);
}

void FileSink::put_stored_bytes(const Chunk& chunk, std::string_view bytes) {
  backlog_.finish();
  const auto held = hdf5::lock();
  check(H5Dwrite_chunk(datasets_.at(chunk.field).id.get(), H5P_DEFAULT, 0, corner_of(chunk).data(), bytes.size(),
                       bytes.data()));
}

void FileSink::pass(Archive& archive) {
  for (Dataset& dataset : datasets_) {
    if (dataset.field.is_empty()) continue;
    std::size_t waiting_rows = dataset.waiting.size() / dataset.field.row_bytes();
    archive.pass(dataset.rows_written);
    archive.pass(waiting_rows);
    dataset.waiting.resize(std::min(waiting_rows, dataset.chunk_rows) * dataset.field.row_bytes());
    archive.pass_bytes(dataset.waiting);
    archive.pass(content_.digest(dataset.field.path));
  }
}

std::uint64_t FileSink::layout() const {
  Fnv1a hash;
  for (const Dataset& dataset : datasets_) {
    hash.add_text(dataset.field.path);
    for (const std::size_t size : {dataset.field.dimensions[0]->size, dataset.field.row_bytes(), dataset.chunk_rows}) {
      hash.add_word(static_cast<std::int64_t>(size));
    }
  }
  return hash.value();
}

// The format's name is written last, so that a draft left by a kill never passes for a whole file.
void FileSink::finish(const FileKind& kind, std::int64_t ticks, std::int64_t every) {
  backlog_.finish();
  const auto held = hdf5::lock();
  for (Dataset& dataset : datasets_) dataset.id.close();
  hdf5::write_attribute(file_, "format_version", kind.version);
  hdf5::write_attribute(file_, "softsim_version", std::string(version));
  if (kind.has_ticks) {
    hdf5::write_attribute(file_, "ticks", ticks);
    hdf5::write_attribute(file_, "every", every);
  }
  hdf5::write_attribute(file_, "content_hash", content_.text(ticks, every, version));
  hdf5::write_attribute(file_, "format", std::string(kind.format));
  check(H5Fflush(file_.get(), H5F_SCOPE_LOCAL));
  check(H5Fincrement_filesize(file_.get(), seal_bytes));
  file_.close();
}

void FileSink::make_groups(const std::string& path) {
  for (std::size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    const std::string group = path.substr(0, slash);
    if (check(H5Lexists(file_.get(), group.c_str(), H5P_DEFAULT)) > 0) continue;
    Id(H5Gcreate2(file_.get(), group.c_str(), H5P_DEFAULT, timeless(H5P_GROUP_CREATE).get(), H5P_DEFAULT)).close();
  }
}

}  // namespace softsim
