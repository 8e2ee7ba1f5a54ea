#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "softsim/core/descriptor.hpp"

namespace softsim {

/// Where a checkpoint is kept: a log that only grows, and a state that is replaced whole and says how much of the log
/// counts. A kill at any moment leaves the last commit or the next. Nothing else in the folder is ever touched.
class CheckpointFolder {
 public:
  /// Of the run file `output`. Nothing is made yet.
  explicit CheckpointFolder(const std::filesystem::path& output) : path_(output.string() + ".checkpoint") {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool exists() const;
  [[nodiscard]] bool has_commit() const;

  /// Makes the folder if need be, and keeps other runs out. Returns why it cannot, or nothing. All below need this.
  std::optional<std::string> claim();

  /// The state of the last commit, or nothing if it or its log is damaged. The log then goes on from that commit.
  std::optional<std::string> load();

  /// The entries that `load` found, in order, each with the share of them that came before.
  void read_log(const std::function<void(std::string_view entry, double share)>& take) const;

  /// Unless `load` found a commit, the first of these two ends the one that was there.
  void append(std::string_view entry);
  void commit(std::string_view state);

  void remove();

 private:
  /// What a state file starts with.
  struct Header {
    std::uint64_t crc = 0;  ///< Of all that follows it.
    std::uint64_t log_bytes = 0;
    std::uint64_t log_crc = 0;
  };

  void open_log();
  [[noreturn]] void fail(int code) const;

  std::filesystem::path path_;
  std::filesystem::path state_path_ = path_ / "softsim-state";
  std::filesystem::path log_path_ = path_ / "softsim-chunks";
  Descriptor folder_;
  Descriptor log_;
  Header header_;
};

}  // namespace softsim
