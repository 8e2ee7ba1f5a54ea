#include "softsim/core/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"

namespace softsim {
namespace fs = std::filesystem;
namespace {

bool is_draft_name(std::string_view name) {
  constexpr std::string_view start = ".softsim-";
  return name.starts_with(start) && name.ends_with(".tmp") &&
         name.find_first_not_of("0123456789-", start.size()) == name.rfind('.');
}

}  // namespace

void require_distinct(const fs::path& output, std::span<const fs::path> inputs) {
  for (const fs::path& input : inputs) {
    std::error_code either_is_missing;
    if (fs::equivalent(output, input, either_is_missing)) {
      throw Error(output.string(), "the output is also an input", "Choose another name for the output");
    }
  }
}

void remove_stale_drafts(const fs::path& folder) {
  std::error_code error;  // Whatever cannot be removed is left.
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error)) {
    if (!is_draft_name(entry->path().filename().string())) continue;
    const Descriptor draft(entry->path(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK);
    if (draft.is_open() && draft.lock() == Descriptor::Lock::taken && draft.is_at(entry->path())) {
      unlink(entry->path().c_str());
    }
  }
}

AtomicFile::AtomicFile(const fs::path& target) : name_(target.string()) {
  if (target.empty()) throw Error("", "the output's name is empty", "Give a file name");
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(target), error);
  if (error) fail(error.value());

  struct stat existing{};
  const bool exists = stat(target_.c_str(), &existing) == 0;
  if (!target_.has_filename() || (exists && !S_ISREG(existing.st_mode))) {
    throw Error(name_, "cannot write it: it is a folder or a device", "Give a file name", Error::Kind::io);
  }
  if (exists && access(target_.c_str(), W_OK) != 0) fail(errno);

  remove_stale_drafts(target_.parent_path());
  for (int attempt = 0; !descriptor_.is_open(); ++attempt) {
    draft_ = target_.parent_path() / fmt::format(".softsim-{}-{}.tmp", getpid(), attempt);
    Descriptor made(draft_, O_WRONLY | O_CREAT | O_EXCL);
    if (!made.is_open() && errno != EEXIST) fail(errno);
    // Until it is locked, another process may take it for a stale one.
    if (made.is_open() && made.lock() != Descriptor::Lock::busy && made.is_at(draft_)) descriptor_ = std::move(made);
  }
  // Replacing a private file must not make it public.
  if (exists) fchmod(descriptor_.get(), (existing.st_mode & 0777U) | S_IRUSR | S_IWUSR);
}

AtomicFile::~AtomicFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void AtomicFile::append(std::string_view bytes) const {
  if (!descriptor_.write_all(bytes)) fail(errno);
}

void AtomicFile::publish() {
  if (fsync(descriptor_.get()) != 0 || std::rename(draft_.c_str(), target_.c_str()) != 0) fail(errno);
  draft_.clear();
  descriptor_ = {};  // Its lock would keep HDF5 from opening the file.
  // The file is whole either way. Some file systems cannot sync a folder, so a failure here is not an error.
  if (const Descriptor folder(target_.parent_path(), O_RDONLY | O_DIRECTORY); folder.is_open()) fsync(folder.get());
}

void AtomicFile::fail(int code) const {
  const char* remedy = "Choose a place where you may write";
  if (code == ENOENT) remedy = "Create its folder first";
  if (code == ENOSPC || code == EDQUOT || code == EFBIG) remedy = "Free some space, or write less";
  throw Error(name_, "cannot write it: " + system_message(code), remedy, Error::Kind::io);
}

}  // namespace softsim
