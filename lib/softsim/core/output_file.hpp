#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "softsim/core/descriptor.hpp"

namespace softsim {

/// Throws if writing `output` would destroy one of `inputs`.
void require_distinct(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs);

/// Removes the drafts that killed processes left in `folder`. A draft is locked for as long as its writer lives.
void remove_stale_drafts(const std::filesystem::path& folder);

/// An output that appears whole or not at all. Write to `draft()`, close it, then `publish()`.
/// Until then an existing file is untouched, and the destructor removes the draft.
class AtomicFile {
 public:
  /// Throws at once if `target` cannot be written. A symbolic link is followed, not replaced.
  /// It clears the folder of stale drafts.
  explicit AtomicFile(const std::filesystem::path& target);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  AtomicFile(AtomicFile&&) = delete;
  AtomicFile& operator=(AtomicFile&&) = delete;

  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

  /// Adds to the draft, for writers that do not open it themselves.
  void append(std::string_view bytes) const;

  /// Makes the draft durable and renames it over the target.
  void publish();

  /// Throws the error for a failed write, given its `errno`.
  [[noreturn]] void fail(int code) const;

 private:
  std::string name_;  ///< As the user gave it.
  std::filesystem::path target_;
  std::filesystem::path draft_;  ///< Empty once published.
  Descriptor descriptor_;
};

}  // namespace softsim
