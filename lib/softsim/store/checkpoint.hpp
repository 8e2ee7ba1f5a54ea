#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>

#include "softsim/probe/findings.hpp"
#include "softsim/store/checkpoint_folder.hpp"
#include "softsim/store/file_sink.hpp"
#include "softsim/store/write_run.hpp"

namespace softsim {

/// Saves a run that is being written, now and then, and takes one up again so that it writes the same bytes.
class Checkpoint {
 public:
  /// `job` outlives it.
  Checkpoint(const std::filesystem::path& output, const Job& job, std::int64_t every, CheckpointOptions options);

  /// Call it once `sink` has all that comes before row 0. Returns where to go on from, which `sink` has then been
  /// brought to, or tick 0. Throws if asked to resume from the checkpoint of another run.
  Midpoint start(FileSink& sink, const Progress& progress);

  /// Call it after each block that `sink` takes.
  void reach(const Block& block, Midpoint& midpoint, FileSink& sink);

  /// Once the run is written, whoever's checkpoint it is.
  void discard();

  /// Once the run is refused. Only its own.
  void abandon();

 private:
  /// What makes two runs the same. It has one layout in every release.
  struct Identity {
    std::uint64_t version = 0;
    std::uint64_t scene = 0;
    std::uint64_t recording = 0;
    std::int64_t ticks = 0;
    std::int64_t every = 0;
    std::uint64_t layout = 0;
  };

  void resume(Archive archive, Midpoint& midpoint, FileSink& sink, const Progress& progress);
  void require_same(const Identity& saved) const;
  void require_same_input(std::int64_t last_tick, const Progress& progress) const;
  void pass(Archive& archive, Midpoint& midpoint, FileSink& sink);
  void warn(std::string_view text) const;
  void set_alarm();
  [[noreturn]] void refuse(std::string_view difference) const;

  const Job* job_;
  CheckpointOptions options_;
  CheckpointFolder folder_;
  Identity identity_;
  std::uint64_t input_crc_ = 0;  ///< Of the poses so far.
  bool is_own_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace softsim
