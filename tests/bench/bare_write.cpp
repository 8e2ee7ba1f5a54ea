// Times the writing of a run that is already in memory, and prints the time as JSON.
// Usage: softsim_bare_write SCENE TRACE OUTPUT
#include <nlohmann/json.hpp>

#include "bare.hpp"
#include "softsim/store/layout.hpp"
#include "softsim/store/run_file.hpp"
#include "softsim/store/write_file.hpp"

namespace softsim::bench {
namespace {

/// Keeps the calls that it gets, to make them again in the same order.
class Tape final : public FieldSink {
 public:
  void declare(const Field& field) override {
    calls_.emplace_back([field](FieldSink& sink) { sink.declare(field); });
  }

  void append(std::size_t field, std::span<const std::byte> rows) override {
    calls_.emplace_back(
        [field, kept = std::vector(rows.begin(), rows.end())](FieldSink& sink) { sink.append(field, kept); });
  }

  void play(FieldSink& sink) const {
    for (const auto& call : calls_) call(sink);
  }

 private:
  std::vector<std::function<void(FieldSink&)>> calls_;
};

Json time_writing(std::span<char*> words) {
  const Job job = prepare(load_scene(words[0]), {.trace = words[1]});
  Tape tape;
  record_run(job, {}, tape, no_progress);
  FileKind kind = run_file_kind;
  kind.version = job.format_version();
  const auto play = [&](FileSink& sink) { tape.play(sink); };
  return {{"seconds", seconds_of([&] { write_file(words[2], kind, job.ticks, 1, play, no_progress); })}};
}

}  // namespace
}  // namespace softsim::bench

int main(int argc, char** argv) { return softsim::bench::print_json(softsim::bench::time_writing, 3, argc, argv); }
