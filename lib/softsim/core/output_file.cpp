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

void require_distinct(const fs::path& output, std::span<const fs::path> inputs) {
  for (const fs::path& input : inputs) {
    std::error_code either_is_missing;
    if (fs::equivalent(output, input, either_is_missing)) {
      throw Error(output.string(), "the output is also an input", "Choose another name for the output");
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

  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    draft_ = target_.parent_path() / fmt::format(".softsim-{}-{}.tmp", getpid(), attempt);
    descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail(errno);
  }
  // Replacing a private file must not make it public.
  if (exists) fchmod(descriptor_, (existing.st_mode & 0777U) | S_IRUSR | S_IWUSR);
}

AtomicFile::~AtomicFile() {
  close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void AtomicFile::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(errno);
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void AtomicFile::publish() {
  if (fsync(descriptor_) != 0 || std::rename(draft_.c_str(), target_.c_str()) != 0) fail(errno);
  draft_.clear();
  // The file is whole either way. Some file systems cannot sync a folder, so a failure here is not an error.
  const int folder = open(target_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

void AtomicFile::fail(int code) const {
  const char* remedy = "Choose a place where you may write";
  if (code == ENOENT) remedy = "Create its folder first";
  if (code == ENOSPC || code == EDQUOT || code == EFBIG) remedy = "Free some space, or write less";
  throw Error(name_, "cannot write it: " + system_message(code), remedy, Error::Kind::io);
}

}  // namespace softsim
