#include "softsim/core/file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <vector>

#include "softsim/core/error.hpp"
#include "softsim/core/memory.hpp"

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

std::string system_message(int code) { return std::generic_category().message(code); }

void require_readable(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) fail_to_read(path, errno);
  if (fs::is_directory(path)) throw Error(path.string(), "this is a folder", "Name a file inside it");
}

bool lies_beside(const fs::path& path, const fs::path& file) {
  const auto resolved = [](const fs::path& name) {
    std::error_code unknown;  // Then the result is empty.
    return fs::weakly_canonical(fs::absolute(name), unknown);
  };
  const auto is_in = [inner = resolved(path)](const fs::path& folder) {
    return !folder.empty() && std::ranges::mismatch(folder, inner).in1 == folder.end();
  };
  // If `file` is itself a link, both of its folders count.
  return is_in(resolved(fs::absolute(file).parent_path())) || is_in(resolved(file).parent_path());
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
    require_memory(1.5 * static_cast<double>(fs::file_size(path)), path.string(), "reading it", "Split it");
    reserve_large(bytes, fs::file_size(path));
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

}  // namespace softsim
