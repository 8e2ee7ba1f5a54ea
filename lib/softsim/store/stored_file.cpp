#include "softsim/store/stored_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/sim/job.hpp"
#include "softsim/store/chunk_check.hpp"
#include "softsim/store/content_hash.hpp"
#include "softsim/store/hdf5.hpp"
#include "softsim/store/heap_check.hpp"

namespace softsim {
namespace {

using hdf5::check;
using hdf5::Id;

constexpr double most_row_bytes = 0x1p32;

/// Every dataset's path. Links that lead elsewhere, such as to other files, are never followed.
std::vector<std::string> list_datasets(const Id& file) {
  std::vector<std::string> links;
  const auto collect = [](hid_t /*group*/, const char* name, const H5L_info_t* info, void* list) -> herr_t {
    if (info->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(list)->push_back(std::string("/") + name);
    return 0;
  };
  // In native order. To sort, HDF5 1.10 builds a table, and frees it wrongly if a link is damaged.
  check(H5Lvisit(file.get(), H5_INDEX_NAME, H5_ITER_NATIVE, collect, &links));
  std::erase_if(links, [&](const std::string& path) {
    return H5Iget_type(Id(H5Oopen(file.get(), path.c_str(), H5P_DEFAULT)).get()) != H5I_DATASET;
  });
  return links;
}

/// Nothing unless it is an array, held in this file, of numbers or fixed-length text, with rows of a size that can be
/// read.
std::optional<hdf5::Dataset> open_dataset(const Id& file, const std::string& path) {
  hdf5::Dataset dataset;
  dataset.id = Id(H5Dopen2(file.get(), path.c_str(), H5P_DEFAULT));
  dataset.type = Id(H5Dget_type(dataset.id.get()));
  dataset.shape = hdf5::shape_of(dataset.id);
  const H5T_class_t kind = H5Tget_class(dataset.type.get());
  const bool is_plain =
      kind == H5T_INTEGER || kind == H5T_FLOAT || (kind == H5T_STRING && H5Tis_variable_str(dataset.type.get()) == 0);
  if (!is_plain || dataset.shape.empty()) return std::nullopt;
  const Id creation(H5Dget_create_plist(dataset.id.get()));
  if (H5Pget_layout(creation.get()) == H5D_VIRTUAL || H5Pget_external_count(creation.get()) != 0) return std::nullopt;
  auto row_bytes = static_cast<double>(H5Tget_size(dataset.type.get()));
  for (const std::size_t size : std::span(dataset.shape).subspan(1)) row_bytes *= static_cast<double>(size);
  if (row_bytes > most_row_bytes || dataset.shape[0] > most_ticks + 1) return std::nullopt;
  dataset.row_bytes = static_cast<std::size_t>(row_bytes);
  return dataset;
}

std::string give_one(const FileKind& kind) { return fmt::format("Give a file that `{}` wrote", kind.writer); }

std::string make_again(const FileKind& kind) {
  return kind.has_ticks ? "Copy it again, or run it again" : "Copy it again, or convert it again";
}

/// `open` is given the properties of access, and `content` is what it will find.
template <typename Open>
Id open_file(const std::string& place, const FileKind& kind, std::istream& content, const Open& open) {
  try {
    const Id access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_file_locking(access.get(), false, true));
    Id file(open(access.get()));
    if (!hdf5::heaps_are_sound(content)) throw hdf5::Failure("its heap of attributes is broken", 0);
    return file;
  } catch (const hdf5::Failure& failure) {
    throw Error(place, fmt::format("the HDF5 file is truncated or damaged ({})", failure.what()), make_again(kind));
  }
}

}  // namespace

struct StoredFile::Handles {
  Id file;
  std::map<std::string, hdf5::Dataset> datasets;
};

bool StoredFile::looks_like_one(const std::filesystem::path& path) {
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return false;
  std::string start(4, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "\x89HDF";
}

StoredFile::StoredFile(const std::filesystem::path& path, const FileKind& kind)
    : place_(path.string()), kind_(kind), handles_(std::make_unique<Handles>()) {
  require_readable(path);
  std::error_code not_regular;
  bytes_ = std::filesystem::file_size(path, not_regular);
  if (!looks_like_one(path)) {
    throw Error(place_, bytes_ == 0 ? "the file is empty" : "this is not an HDF5 file, or its start is damaged",
                give_one(kind));
  }
  const auto held = hdf5::lock();
  std::ifstream content(path, std::ios::binary);
  seal_ = seal_of(content);
  handles_->file =
      open_file(place_, kind, content, [&](hid_t access) { return H5Fopen(path.c_str(), H5F_ACC_RDONLY, access); });
  read_structure();
}

StoredFile::StoredFile(std::string bytes, std::string place, const FileKind& kind)
    : place_(std::move(place)), kind_(kind), bytes_(bytes.size()), handles_(std::make_unique<Handles>()) {
  const auto held = hdf5::lock();
  std::istringstream content(std::move(bytes));
  seal_ = seal_of(content);
  handles_->file = open_file(place_, kind, content, [&](hid_t access) {
    std::string image = content.str();
    check(H5Pset_fapl_core(access, 0, false));
    check(H5Pset_file_image(access, image.data(), image.size()));
    // The name must be that of no file, and of no other image that is open.
    return H5Fopen(fmt::format("/dev/null/{}", fmt::ptr(this)).c_str(), H5F_ACC_RDONLY, access);
  });
  read_structure();
}

void StoredFile::read_structure() {
  const Id& file = handles_->file;
  try {
    if (hdf5::text_attribute(file, "format") != kind_.format) {
      require_unbroken_seal();
      throw Error(place_, fmt::format("this HDF5 file is not a softsim {}", kind_.noun), give_one(kind_));
    }
    const auto integer = [&](const char* name, std::int64_t most) {
      const std::int64_t value = hdf5::integer_attribute(file, name).value_or(0);
      if (value < 1 || value > most) fail(fmt::format("the attribute {} is missing or out of range", name));
      return value;
    };
    const auto text = [&](const char* name) {
      const std::optional<std::string> value = hdf5::text_attribute(file, name);
      if (!value) fail(fmt::format("the attribute {} is missing", name));
      return *value;
    };
    const std::int64_t format_version = integer("format_version", INT64_MAX);
    if (format_version > kind_.version) {
      throw Error(place_,
                  fmt::format("the file is of format version {}, and this softsim reads up to {}", format_version,
                              kind_.version),
                  "Use a newer softsim");
    }
    attributes_ = {format_version, text("softsim_version"), kind_.has_ticks ? integer("ticks", most_ticks) : 0,
                   kind_.has_ticks ? integer("every", INT64_MAX) : 0, text("content_hash")};
    for (const std::string& name : list_datasets(file)) {
      std::optional<hdf5::Dataset> dataset = open_dataset(file, name);
      if (!dataset) fail(fmt::format("{} is not an array that a {} could hold", name, kind_.noun));
      if (seal_ != SealState::whole && !hdf5::chunks_are_sound(*dataset, bytes_)) {
        fail(fmt::format("part of {} is missing, or its index is broken", name));
      }
      handles_->datasets[name] = std::move(*dataset);
    }
  } catch (const hdf5::Failure& failure) {
    fail(fmt::format("its structure cannot be read ({})", failure.what()));
  }
}

StoredFile::~StoredFile() = default;

bool StoredFile::has_group(const std::string& path) const {
  const auto found = handles_->datasets.lower_bound(path + "/");
  return found != handles_->datasets.end() && found->first.starts_with(path + "/");
}

std::size_t StoredFile::rows(const std::string& path) const {
  constexpr double most_deflation = 1100;
  const auto found = handles_->datasets.find(path);
  if (found == handles_->datasets.end()) fail(path + " is missing");
  const hdf5::Dataset& dataset = found->second;
  if (static_cast<double>(dataset.shape[0]) * static_cast<double>(dataset.row_bytes) >
      most_deflation * static_cast<double>(bytes_)) {
    fail(path + " claims more than the file could hold");
  }
  return dataset.shape[0];
}

std::size_t StoredFile::require(const std::string& path, ElementType type, const std::vector<std::size_t>& shape,
                                std::string_view units) {
  const auto found = handles_->datasets.find(path);
  if (found == handles_->datasets.end()) fail(path + " is missing");
  const hdf5::Dataset& dataset = found->second;
  if (dataset.shape != shape) {
    fail(fmt::format("{} has the shape ({}) where the {} needs ({})", path, fmt::join(dataset.shape, ", "), kind_.noun,
                     fmt::join(shape, ", ")));
  }
  const auto held = hdf5::lock();
  try {
    const bool right_type = type == ElementType::text
                                ? H5Tget_class(dataset.type.get()) == H5T_STRING
                                : H5Tequal(dataset.type.get(), hdf5::element_type(type, 8).get()) > 0;
    if (!right_type) fail(path + " has the wrong type");
    if (const std::string stored = hdf5::text_attribute(dataset.id, "units").value_or(""); stored != units) {
      fail(fmt::format("{} has the unit {} where it should have {}", path, in_quotes(stored), in_quotes(units)));
    }
  } catch (const hdf5::Failure& failure) {
    fail(fmt::format("{} cannot be read ({})", path, failure.what()));
  }
  return H5Tget_size(dataset.type.get());
}

void StoredFile::read(const std::string& path, std::size_t first, std::span<std::byte> rows) {
  if (rows.empty()) return;
  const hdf5::Dataset& dataset = handles_->datasets.at(path);
  const auto held = hdf5::lock();
  try {
    const hdf5::Rows spaces(dataset.shape, first, rows.size() / dataset.row_bytes);
    check(H5Dread(dataset.id.get(), dataset.type.get(), spaces.memory.get(), spaces.file.get(), H5P_DEFAULT,
                  rows.data()));
  } catch (const hdf5::Failure& failure) {
    fail(fmt::format("{} cannot be read ({})", path, failure.what()));
  }
}

std::vector<std::string> StoredFile::texts(const std::string& path, std::size_t count) {
  const std::size_t width = require(path, ElementType::text, {count}, "");
  std::string bytes(rows(path) * width, '\0');
  read(path, 0, std::as_writable_bytes(std::span(bytes)));
  std::vector<std::string> texts(count);
  for (std::size_t index = 0; index < count; ++index) {
    texts[index] = bytes.substr(index * width, width);
    texts[index].resize(texts[index].find_last_not_of('\0') + 1);
  }
  return texts;
}

std::string StoredFile::document(const std::string& path) { return texts(path, 1)[0]; }

std::string StoredFile::content_hash(const Progress& progress) {
  ContentHash hash;
  std::vector<std::byte> bytes;
  double done = 0;
  for (const auto& [path, dataset] : handles_->datasets) {
    hash.add(path, {});
    const std::size_t rows = dataset.row_bytes == 0 ? 0 : this->rows(path);
    const std::size_t lot = std::max<std::size_t>(1, (std::size_t{4} << 20U) / (dataset.row_bytes + 1));
    for (std::size_t first = 0; first < rows; first += lot) {
      progress("checking", (done + static_cast<double>(first) / static_cast<double>(rows)) /
                               static_cast<double>(handles_->datasets.size()));
      bytes.resize(std::min(lot, rows - first) * dataset.row_bytes);
      read(path, first, bytes);
      hash.add(path, bytes);
    }
    ++done;
  }
  return hash.text(attributes_.ticks, attributes_.every, attributes_.softsim_version);
}

void StoredFile::require_intact(const Progress& progress) {
  if (const std::string now = content_hash(progress); now != attributes_.content_hash) {
    fail(fmt::format("its content hash is {} but was written as {}", now, attributes_.content_hash));
  }
  require_unbroken_seal();
}

bool StoredFile::is_intact(const Progress& progress) {
  return content_hash(progress) == attributes_.content_hash && seal_ != SealState::broken;
}

void StoredFile::require_unbroken_seal() const {
  if (seal_ == SealState::broken) fail("its bytes do not have the checksum that it ends with");
}

void StoredFile::fail(std::string_view cause) const {
  throw Error(place_, fmt::format("the {} is damaged or was edited: {}", kind_.noun, cause), make_again(kind_),
              kind_.damage);
}

}  // namespace softsim
