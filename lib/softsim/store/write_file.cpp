#include "softsim/store/write_file.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "softsim/core/output_file.hpp"
#include "softsim/core/version.hpp"
#include "softsim/store/content_hash.hpp"
#include "softsim/store/hdf5.hpp"

namespace softsim {
namespace {

using hdf5::check;
using hdf5::Id;

/// Small enough that a part-written chunk stays in the library's cache of 1 MB a dataset.
constexpr std::size_t chunk_bytes = std::size_t{256} * 1024;

/// With time tracking on, two runs would never be equal byte for byte.
Id timeless(hid_t kind) {
  Id list(H5Pcreate(kind));
  check(H5Pset_obj_track_times(list.get(), false));
  return list;
}

Id dataset_creation(const Field& field) {
  Id list = timeless(H5P_DATASET_CREATE);
  const std::vector<std::size_t> shape = field.shape();
  std::vector<hsize_t> chunk(shape.begin(), shape.end());
  chunk[0] = std::clamp<hsize_t>(chunk_bytes / field.row_bytes(), 1, chunk[0]);
  check(H5Pset_chunk(list.get(), static_cast<int>(chunk.size()), chunk.data()));
  if (field.type != ElementType::text) check(H5Pset_shuffle(list.get()));
  check(H5Pset_deflate(list.get(), 1));
  check(H5Pset_fletcher32(list.get()));
  return list;
}

class FileSink final : public FieldSink {
 public:
  explicit FileSink(const std::filesystem::path& path) {
    const auto held = hdf5::lock();
    file_ = Id(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, timeless(H5P_FILE_CREATE).get(), hdf5::file_access().get()));
  }

  void declare(const Field& field) override {
    const auto held = hdf5::lock();
    make_groups(field.path);
    Id type = hdf5::element_type(field.type, field.element_bytes);
    Id dataset(H5Dcreate2(file_.get(), field.path.c_str(), type.get(), hdf5::make_space(field.shape()).get(),
                          H5P_DEFAULT, dataset_creation(field).get(), H5P_DEFAULT));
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
    datasets_.push_back({field, std::move(dataset), std::move(type), 0});
  }

  void append(std::size_t field, std::span<const std::byte> rows) override {
    Dataset& dataset = datasets_[field];
    content_.add(dataset.field.path, rows);
    const std::size_t count = rows.size() / dataset.field.row_bytes();
    const auto held = hdf5::lock();
    const hdf5::Rows spaces(dataset.field.shape(), dataset.rows_written, count);
    check(H5Dwrite(dataset.id.get(), dataset.type.get(), spaces.memory.get(), spaces.file.get(), H5P_DEFAULT,
                   rows.data()));
    dataset.rows_written += count;
  }

  /// The format's name is written last, so that a draft left by a kill never passes for a whole file.
  void finish(const FileKind& kind, std::int64_t ticks, std::int64_t every) {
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
    file_.close();
  }

 private:
  struct Dataset {
    Field field;
    Id id;
    Id type;
    std::size_t rows_written;
  };

  void make_groups(const std::string& path) {
    for (std::size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      const std::string group = path.substr(0, slash);
      if (check(H5Lexists(file_.get(), group.c_str(), H5P_DEFAULT)) > 0) continue;
      Id(H5Gcreate2(file_.get(), group.c_str(), H5P_DEFAULT, timeless(H5P_GROUP_CREATE).get(), H5P_DEFAULT)).close();
    }
  }

  Id file_;
  std::vector<Dataset> datasets_;
  std::map<std::string, hid_t> coordinates_;
  ContentHash content_;
};

}  // namespace

void write_file(const std::filesystem::path& path, const FileKind& kind, std::int64_t ticks, std::int64_t every,
                const std::function<void(FieldSink&)>& record, const Progress& progress) {
  AtomicFile output(path);
  try {
    FileSink sink(output.draft());
    record(sink);
    sink.finish(kind, ticks, every);
    progress("writing", 1);  // The last chance to stop with the old file in place.
    output.publish();
  } catch (const hdf5::Failure& failure) {
    output.fail(failure.system_code() != 0 ? failure.system_code() : EIO);
  }
}

}  // namespace softsim
