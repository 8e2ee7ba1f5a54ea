#include "softsim/store/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/hash.hpp"
#include "softsim/core/text.hpp"
#include "softsim/core/version.hpp"
#include "softsim/store/crc.hpp"

namespace softsim {
namespace {

std::uint64_t hash_of(std::string_view text) {
  Fnv1a hash;
  hash.add_text(text);
  return hash.value();
}

std::uint64_t hash_of_recording(const Job& job) {
  std::string text = job.source;
  for (const Event& event : job.events) text += fmt::format(" {} {} {}", event.tick, event.tracker, event.action);
  if (job.frames) {
    text += fmt::format(" {} {} {}", job.frames->mode(), job.frames->max_steps(),
                        crc_of(std::as_bytes(std::span(job.frames->time_s())), 0));
  }
  return hash_of(text);
}

template <typename... Values>
void pass_each(Archive& archive, Values&... values) {
  (archive.pass_bytes(std::as_writable_bytes(std::span(&values, 1))), ...);
}

template <typename... Lists>
void pass_all(Archive& archive, Lists&... lists) {
  (archive.pass_bytes(std::as_writable_bytes(std::span(lists))), ...);
}

/// For a list whose length the model does not fix.
template <typename Item>
void pass_grown(Archive& archive, std::vector<Item>& list) {
  std::size_t size = list.size();
  archive.pass(size);
  list.resize(std::min(size, std::max(list.size(), archive.bytes().size() / sizeof(Item))));
  pass_all(archive, list);
}

void pass_vr_body(Archive& archive, const vr::Model& model, vr::State& state, VrTally& tally) {
  vr::for_each_real(model, state, [&](double& real) { pass_each(archive, real); });
  pass_each(archive, tally.ledger, tally.unswept_ticks);
  pass_all(archive, state.row, tally.chasers, tally.trails, tally.bodies);
  pass_grown(archive, tally.events);
}

void pass_bulk(Archive& archive, const bulk::Model& model, bulk::State& state, BulkTally& tally) {
  bulk::for_each_real(model, state, [&](double& real) { pass_each(archive, real); });
  pass_each(archive, tally.particles);
  pass_all(archive, tally.tissues, tally.parts);
  pass_grown(archive, tally.impacts);
  pass_grown(archive, tally.changes);
  pass_grown(archive, tally.samples);
}

}  // namespace

Checkpoint::Checkpoint(const std::filesystem::path& output, const Job& job, std::int64_t every,
                       CheckpointOptions options)
    : job_(&job),
      options_(std::move(options)),
      folder_(output),
      identity_{hash_of(version), hash_of(to_json(job.scene).dump()), hash_of_recording(job), job.ticks, every} {
  if (options_.every_s) require_in({0, 1e9}, *options_.every_s, "--checkpoint-every");
  if (!options_.resume && folder_.has_commit()) {
    warn("this checkpoint is about to be lost. To go on from it instead, stop now and give --resume");
  }
}

Midpoint Checkpoint::start(FileSink& sink, const Progress& progress) {
  identity_.layout = sink.layout();
  sink.take_written();  // A resumed run makes those again.
  Midpoint midpoint(*job_);
  if (options_.resume && !folder_.has_commit()) {
    warn("there is no checkpoint, so the run starts at tick 0");
  } else if (options_.resume) {
    if (const auto obstacle = folder_.claim()) {
      throw Error(folder_.path().string(), "cannot resume from it: " + *obstacle, {}, Error::Kind::io);
    }
    if (std::optional<std::string> state = folder_.load()) {
      resume(Archive(std::move(*state)), midpoint, sink, progress);
    } else {
      warn("the checkpoint is damaged, so the run starts at tick 0");
    }
  }
  set_alarm();
  return midpoint;
}

void Checkpoint::resume(Archive archive, Midpoint& midpoint, FileSink& sink, const Progress& progress) {
  Identity saved;
  archive.pass(saved);
  require_same(saved);
  pass(archive, midpoint, sink);
  if (!archive.is_spent()) refuse("was written by another build of softsim");
  require_same_input(midpoint.state.tick, progress);
  is_own_ = true;
  if (options_.resumed) options_.resumed(midpoint.state.tick);
  folder_.read_log([&](std::string_view entry, double share) {
    progress("resuming", share);
    const std::string_view bytes = entry.substr(sizeof(FileSink::Chunk));
    FileSink::Chunk chunk;
    std::memcpy(static_cast<void*>(&chunk), entry.data(), sizeof chunk);
    sink.put_stored_bytes(chunk, bytes);
  });
}

void Checkpoint::require_same(const Identity& saved) const {
  if (saved.version != identity_.version) refuse("was written by another version of softsim");
  if (saved.scene != identity_.scene) refuse("is of another scene, or of other settings");
  if (saved.recording != identity_.recording)
    refuse("is of another recording or other frames, or of one that was read in another way");
  if (saved.ticks != identity_.ticks)
    refuse(fmt::format("is of a run of {} ticks, not {}", saved.ticks, identity_.ticks));
  if (saved.every != identity_.every) refuse(fmt::format("is of a run with --every {}", saved.every));
  if (saved.layout != identity_.layout) refuse("was written by another build of softsim");
}

// A recording can be edited and keep its description.
void Checkpoint::require_same_input(std::int64_t last_tick, const Progress& progress) const {
  const auto lot = static_cast<std::int64_t>(block_rows(job_->model));
  std::vector<Pose> poses;
  std::uint64_t crc = 0;
  for (std::int64_t first = 0; first <= last_tick; first += lot) {
    progress("checking the input", static_cast<double>(first) / static_cast<double>(last_tick));
    poses.resize(static_cast<std::size_t>(std::min(lot, last_tick + 1 - first)) * job_->model.trackers.size());
    job_->read_input(first, poses);
    crc = crc_of(std::as_bytes(std::span(poses)), crc);
  }
  if (crc != input_crc_) refuse("is of a recording that has changed since");
}

void Checkpoint::reach(const Block& block, Midpoint& midpoint, FileSink& sink) {
  if (!options_.every_s) return;
  input_crc_ = crc_of(std::as_bytes(block.input), input_crc_);
  if (midpoint.state.tick == 0 || std::chrono::steady_clock::now() < due_) return;
  // A checkpoint holds the books' sums alone, and must not make an imbalance go away.
  if (std::ranges::any_of(midpoint.books.ledgers, &Ledger::has_imbalance)) return;
  if (const auto obstacle = folder_.claim()) {
    warn(fmt::format("the run goes on with no checkpoint ({})", *obstacle));
    options_.every_s.reset();
    return;
  }
  is_own_ = true;
  for (FileSink::Chunk chunk : sink.take_written()) {
    Archive entry;
    entry.pass(chunk);
    folder_.append(entry.bytes() + sink.stored_bytes(chunk));
  }
  Archive archive;
  archive.pass(identity_);
  pass(archive, midpoint, sink);
  folder_.commit(archive.bytes());
  set_alarm();
}

void Checkpoint::pass(Archive& archive, Midpoint& midpoint, FileSink& sink) {
  archive.pass(input_crc_);
  archive.pass(midpoint.state.tick);
  for (q8::State& state : midpoint.state.points) archive.pass(state);
  Books& books = midpoint.books;
  for (Excursion& excursion : books.excursions) archive.pass(excursion);
  for (Ledger& ledger : books.ledgers) archive.pass(ledger.sums());
  if (!job_->model.is_plain()) {
    State& state = midpoint.state;
    archive.pass(state.adaptive_count);
    pass_each(archive, state.last_step_s);
    pass_all(archive, state.crowd, state.paths, state.marks, books.cap_ticks, books.matched_ledgers,
             books.matched_excursions, books.adaptive_ticks, midpoint.chains, state.chains.vrm.bones);
    if (job_->model.chains.is_matched()) {
      chains::for_each_real(job_->model.chains, state.chains, [&](double& real) { pass_each(archive, real); });
    }
  }
  if (job_->model.has_vr_body()) pass_vr_body(archive, job_->model.vr, midpoint.state.vr, midpoint.vr);
  if (job_->model.has_bulk()) pass_bulk(archive, job_->model.bulk, midpoint.state.bulk, midpoint.bulk);
  sink.pass(archive);
}

void Checkpoint::discard() {
  if (folder_.exists() && !folder_.claim()) folder_.remove();
}

void Checkpoint::abandon() {
  if (is_own_) discard();
}

void Checkpoint::set_alarm() {
  const std::chrono::duration<double> wait(options_.every_s.value_or(0));
  due_ = std::chrono::steady_clock::now() + std::chrono::duration_cast<std::chrono::nanoseconds>(wait);
}

void Checkpoint::warn(std::string_view text) const {
  if (options_.warn) options_.warn(printable(fmt::format("{}: {}", folder_.path().string(), text)));
}

void Checkpoint::refuse(std::string_view difference) const {
  throw Error(folder_.path().string(), fmt::format("the checkpoint {}", difference),
              "Repeat the run that wrote it, or leave out --resume to start again");
}

}  // namespace softsim
