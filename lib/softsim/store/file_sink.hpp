#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "softsim/core/backlog.hpp"
#include "softsim/store/archive.hpp"
#include "softsim/store/content_hash.hpp"
#include "softsim/store/hdf5.hpp"
#include "softsim/store/stored_file.hpp"

namespace softsim {

/// Writes fields to an HDF5 file, each chunk once and whole. So the file's bytes depend only on which chunks it gets
/// and in what order, and a checkpoint can give them again without compressing them again. It throws `hdf5::Failure`.
class FileSink final : public FieldSink {
 public:
  explicit FileSink(const std::filesystem::path& path);

  /// From now on another thread compresses and writes the chunks. A failure may then come out of a later call.
  void write_aside() { backlog_.start_thread(); }

  void declare(const Field& field) override;
  void append(std::size_t field, std::span<const std::byte> rows) override;

  /// Closes the file, with room for its seal. `ticks` and `every` are 0 for a kind that has none.
  void finish(const FileKind& kind, std::int64_t ticks, std::int64_t every);

  struct Chunk {
    std::size_t field = 0;
    std::size_t first_row = 0;
  };

  /// Those that `append` has written since the last call, in order.
  std::vector<Chunk> take_written() { return std::exchange(written_, {}); }

  /// As the file holds it.
  [[nodiscard]] std::string stored_bytes(const Chunk& chunk);
  void put_stored_bytes(const Chunk& chunk, std::string_view bytes);

  /// All that the written chunks do not hold.
  void pass(Archive& archive);

  /// A hash of the fields' names and shapes.
  [[nodiscard]] std::uint64_t layout() const;

 private:
  struct Dataset {
    Field field;
    hdf5::Id id;
    hdf5::Id type;
    std::size_t chunk_rows = 0;
    std::size_t rows_written = 0;
    std::vector<std::byte> waiting;  ///< Less than a chunk.
  };

  void make_groups(const std::string& path);
  void write_waiting(std::size_t field);

  hdf5::Id file_;
  std::vector<Dataset> datasets_;
  std::map<std::string, hid_t> coordinates_;
  ContentHash content_;
  std::vector<Chunk> written_;
  Backlog backlog_{std::size_t{4} << 20U};  ///< Last, so that it stops before the datasets close.
};

}  // namespace softsim
