#include "softsim/store/checkpoint_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/store/crc.hpp"

namespace softsim {
namespace {

template <typename Value>
std::string_view bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::uint64_t crc_of_text(std::string_view bytes, std::uint64_t so_far = 0) {
  return crc_of(std::as_bytes(std::span(bytes)), so_far);
}

}  // namespace

bool CheckpointFolder::exists() const {
  std::error_code unknown;
  return std::filesystem::is_directory(path_, unknown);
}

bool CheckpointFolder::has_commit() const {
  std::error_code unknown;
  return std::filesystem::is_regular_file(state_path_, unknown);
}

std::optional<std::string> CheckpointFolder::claim() {
  if (folder_.is_open()) return std::nullopt;
  if (mkdir(path_.c_str(), S_IRWXU) != 0 && errno != EEXIST)
    return system_message(errno);  // The output may be private.
  Descriptor folder(path_, O_RDONLY | O_DIRECTORY);
  if (!folder.is_open()) return system_message(errno);
  if (folder.lock() == Descriptor::Lock::busy || !folder.is_at(path_)) return "another run is using it";
  folder_ = std::move(folder);
  return std::nullopt;
}

std::optional<std::string> CheckpointFolder::load() {
  Header header;
  if (std::filesystem::file_size(state_path_) < sizeof header) return std::nullopt;
  std::string state = read_file(state_path_);
  std::memcpy(static_cast<void*>(&header), state.data(), sizeof header);
  if (crc_of_text(std::string_view(state).substr(sizeof header.crc)) != header.crc) return std::nullopt;
  if (std::ifstream log(log_path_, std::ios::binary); crc_of_start(log, header.log_bytes) != header.log_crc) {
    return std::nullopt;
  }
  header_ = header;
  state.erase(0, sizeof header);
  return state;
}

void CheckpointFolder::read_log(const std::function<void(std::string_view, double)>& take) const {
  std::ifstream log(log_path_, std::ios::binary);
  std::string entry;
  for (std::uint64_t done = 0; done < header_.log_bytes; done += sizeof done + entry.size()) {
    std::uint64_t size = 0;
    log.read(reinterpret_cast<char*>(&size), sizeof size);
    entry.resize(std::min(size, header_.log_bytes));
    if (!log.read(entry.data(), std::ssize(entry))) {
      throw Error(path_.string(), "the checkpoint changed while it was read", "Run it again", Error::Kind::io);
    }
    take(entry, static_cast<double>(done) / static_cast<double>(header_.log_bytes));
  }
}

void CheckpointFolder::open_log() {
  if (log_.is_open()) return;
  if (header_.log_bytes == 0) unlink(state_path_.c_str());
  log_ = Descriptor(log_path_, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
  if (!log_.is_open() || ftruncate(log_.get(), static_cast<off_t>(header_.log_bytes)) != 0) fail(errno);
}

void CheckpointFolder::append(std::string_view entry) {
  open_log();
  const std::uint64_t size = entry.size();
  for (const std::string_view piece : {bytes_of(size), entry}) {
    if (!log_.write_all(piece)) fail(errno);
    header_.log_bytes += piece.size();
    header_.log_crc = crc_of_text(piece, header_.log_crc);
  }
}

void CheckpointFolder::commit(std::string_view state) {
  open_log();
  if (fsync(log_.get()) != 0) fail(errno);
  header_.crc = crc_of_text(state, crc_of_text(bytes_of(header_).substr(sizeof header_.crc)));
  AtomicFile file(state_path_);
  file.append(bytes_of(header_));
  file.append(state);
  file.publish();
}

void CheckpointFolder::remove() {
  unlink(state_path_.c_str());
  unlink(log_path_.c_str());
  remove_stale_drafts(path_);
  rmdir(path_.c_str());
}

void CheckpointFolder::fail(int code) const {
  throw Error(path_.string(), "cannot write the checkpoint: " + system_message(code),
              "Free some space and give --resume, or give --no-checkpoint, which needs half as much", Error::Kind::io);
}

}  // namespace softsim
