#include "softsim/core/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <vector>

#include "softsim/core/error.hpp"

namespace softsim {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail_to_read(const fs::path& path, int code) {
  if (code == ENOENT || code == ENOTDIR) {
    throw Error(path.string(), "there is no such file", "Check the path", Error::Kind::missing_file);
  }
  throw Error(path.string(), "cannot read it: " + system_message(code), "Check the file and its permissions",
              Error::Kind::io);
}

}  // namespace

void require_readable(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) fail_to_read(path, errno);
  if (fs::is_directory(path)) throw Error(path.string(), "this is a folder", "Name a file inside it");
}

std::string read_file(const fs::path& path) {
  constexpr std::uintmax_t most_bytes = std::uintmax_t{1} << 32U;
  const auto require_small = [&](std::uintmax_t size) {
    if (size > most_bytes) throw Error(path.string(), "the file is over 4 GiB", "Split it");
  };
  require_readable(path);
  std::string bytes;
  if (fs::is_regular_file(path)) {
    require_small(fs::file_size(path));
    bytes.reserve(fs::file_size(path));
  }
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail_to_read(path, errno);
  std::vector<char> piece(std::size_t{1} << 16U);
  while (stream.read(piece.data(), std::ssize(piece)) || stream.gcount() > 0) {
    bytes.append(piece.data(), static_cast<std::size_t>(stream.gcount()));
    require_small(bytes.size());
  }
  if (stream.bad()) fail_to_read(path, errno);
  if (bytes.empty()) throw Error(path.string(), "the file is empty", "Save or export it again");
  return bytes;
}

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

void AtomicFile::append(std::string_view bytes) {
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
