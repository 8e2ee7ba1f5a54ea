#include "softsim/store/write_file.hpp"

#include <cerrno>
#include <new>

#include "softsim/store/seal.hpp"

namespace softsim {

void write_draft(const AtomicFile& output, const FileKind& kind, std::int64_t ticks, std::int64_t every,
                 const std::function<void(FileSink&)>& record) {
  try {
    FileSink sink(output.draft());
    record(sink);
    sink.finish(kind, ticks, every);
  } catch (const hdf5::Failure& failure) {
    if (failure.system_code() == ENOMEM) throw std::bad_alloc();
    output.fail(failure.system_code() != 0 ? failure.system_code() : EIO);
  }
  if (!write_seal(output.draft())) output.fail(errno);
}

void write_file(const std::filesystem::path& path, const FileKind& kind, std::int64_t ticks, std::int64_t every,
                const std::function<void(FileSink&)>& record, const Progress& progress) {
  AtomicFile output(path);
  write_draft(output, kind, ticks, every, record);
  progress("writing", 1);  // The last chance to stop with the old file in place.
  output.publish();
}

}  // namespace softsim
