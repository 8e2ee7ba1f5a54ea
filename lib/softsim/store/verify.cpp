#include "softsim/store/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <tuple>

#include "softsim/core/error.hpp"
#include "softsim/core/hash.hpp"
#include "softsim/core/text.hpp"
#include "softsim/store/layout.hpp"
#include "softsim/store/stored_run.hpp"

namespace softsim {
namespace {

std::span<const std::byte> without_padding(std::span<const std::byte> text) {
  while (!text.empty() && text.back() == std::byte{0}) text = text.first(text.size() - 1);
  return text;
}

template <typename Number>
Number read_as(std::span<const std::byte> bytes) {
  Number number{};
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

std::string show(ElementType type, std::span<const std::byte> bytes) {
  if (type == ElementType::int64) return fmt::format("{}", read_as<std::int64_t>(bytes));
  if (type == ElementType::uint64) return hash_text(read_as<std::uint64_t>(bytes));
  if (type == ElementType::float64) return fmt::format("{}", read_as<double>(bytes));
  std::string text;
  for (const std::byte byte : bytes) text += static_cast<char>(byte);
  return in_quotes(text);
}

/// Says where element `index` of `field` is.
Mismatch locate(const Field& field, std::size_t index) {
  Mismatch mismatch;
  std::vector<std::string> labels;
  for (std::size_t axis = field.dimensions.size(); axis-- > 0;) {
    const Dimension& dimension = *field.dimensions[axis];
    const std::size_t at = index % dimension.size;
    index /= dimension.size;
    if (dimension.counts_ticks) {
      mismatch.tick = static_cast<std::int64_t>(at) * dimension.step;
    } else if (dimension.name.ends_with("point") || dimension.name == "joint" || dimension.name == "collider" ||
               dimension.name == "bone" || dimension.name == "body" || dimension.name == "chaser" ||
               dimension.name == "arm") {
      mismatch.part = dimension.labels[at];
    } else if (!dimension.labels.empty()) {
      labels.insert(labels.begin(), dimension.labels[at]);
    }
  }
  mismatch.field = labels.empty() ? field.path : fmt::format("{}[{}]", field.path, fmt::join(labels, ", "));
  return mismatch;
}

/// Compares each field with the file's, and keeps the difference that spec 6.5 puts first.
class Comparer final : public FieldSink {
 public:
  Comparer(RunFile& file, Verdict& verdict) : file_(&file), verdict_(&verdict) {}

  void declare(const Field& field) override {
    fields_.push_back({field, file_->require(field.path, field.type, field.shape(), field.units), 0});
  }

  void append(std::size_t index, std::span<const std::byte> rows) override {
    Stored& stored = fields_[index];
    const Field& field = stored.field;
    if (field.role != Field::Role::replayed || rows.empty()) return;
    const std::size_t first = stored.elements_seen;
    const std::size_t count = rows.size() / field.element_bytes;
    stored.elements_seen += count;
    verdict_->values_compared += count;
    bytes_.resize(count * stored.element_bytes);
    file_->read(field.path, first * field.element_bytes / field.row_bytes(), bytes_);
    if (bytes_.size() == rows.size() && std::memcmp(bytes_.data(), rows.data(), rows.size()) == 0) return;

    for (std::size_t element = 0; element < count; ++element) {
      auto theirs = std::span<const std::byte>(bytes_).subspan(element * stored.element_bytes, stored.element_bytes);
      auto ours = rows.subspan(element * field.element_bytes, field.element_bytes);
      if (field.type == ElementType::text)
        std::tie(theirs, ours) = std::pair(without_padding(theirs), without_padding(ours));
      if (std::ranges::equal(theirs, ours)) continue;
      Mismatch mismatch = locate(field, first + element);
      mismatch.stored = show(field.type, theirs);
      mismatch.replayed = show(field.type, ours);
      keep_if_first(std::move(mismatch), field, index);
      return;
    }
  }

 private:
  struct Stored {
    Field field;
    std::size_t element_bytes;  ///< In the file, where text may be padded further.
    std::size_t elements_seen;
  };

  void keep_if_first(Mismatch mismatch, const Field& field, std::size_t index) {
    const std::tuple order(
        mismatch.tick.value_or(field.path.starts_with("/probes") || field.path.starts_with("/vr/events") ? INT64_MAX
                                                                                                         : -1),
        field.is_coordinate, index);
    if (verdict_->mismatch && order >= first_order_) return;
    first_order_ = order;
    verdict_->mismatch = std::move(mismatch);
  }

  RunFile* file_;
  Verdict* verdict_;
  std::vector<Stored> fields_;
  std::vector<std::byte> bytes_;
  std::tuple<std::int64_t, bool, std::size_t> first_order_;
};

}  // namespace

Verdict verify(RunFile& file, const q8::Engine& engine, const Progress& progress) {
  const Job job = stored_job(file);
  Verdict verdict{std::nullopt, job.ticks, job.model.points.size(), job.scene.rig.chains.size()};
  verdict.bodies = job.model.vr.bodies.size();
  verdict.particles = job.model.bulk.particles.masses_kg.size();
  verdict.tissues = job.scene.tissues.size();
  Comparer comparer(file, verdict);
  try {
    verdict.final_hash = record_replay(job, {file.attributes().every, engine}, comparer, progress).final_hash;
  } catch (const Error& error) {
    if (verdict.mismatch) return verdict;
    if (error.kind() != Error::Kind::bad_input) throw;
    file.fail(fmt::format("its replay is refused ({})", error.what()));
  }
  if (verdict.mismatch) return verdict;
  file.document("/probes/findings");
  file.require_intact(progress);
  return verdict;
}

void require_verified(RunFile& file, const q8::Engine& engine, const Progress& progress) {
  if (const Verdict verdict = verify(file, engine, progress); verdict.mismatch) file.fail(describe(*verdict.mismatch));
}

Json to_json(const Verdict& verdict) {
  if (const std::optional<Mismatch>& mismatch = verdict.mismatch) {
    return {{"passed", false},
            {"mismatch",
             {{"tick", or_null(mismatch->tick)},
              {"part", mismatch->part.empty() ? Json() : Json(mismatch->part)},
              {"field", mismatch->field},
              {"stored", mismatch->stored},
              {"replayed", mismatch->replayed}}}};
  }
  return {{"passed", true},
          {"ticks", verdict.ticks},
          {"points", verdict.points},
          {"chains", verdict.chains},
          {"rigid_bodies", verdict.bodies},
          {"particles", verdict.particles},
          {"tissues", verdict.tissues},
          {"values_compared", verdict.values_compared},
          {"final_hash", hash_text(verdict.final_hash)}};
}

std::string describe(const Mismatch& mismatch) {
  std::string noun = "point ";
  for (const auto& [group, word] : {std::pair("/chains", "joint "),
                                    {"/colliders", "collider "},
                                    {"/humanoid", "bone "},
                                    {"/vr", "body "},
                                    {"/particles", "particle "},
                                    {"/tissues", "part "},
                                    {"/detail", "part "}}) {
    if (mismatch.field.starts_with(group)) noun = word;
  }
  return fmt::format("{}{}{}: stored {}, replayed {}", mismatch.tick ? fmt::format("tick {}, ", *mismatch.tick) : "",
                     mismatch.part.empty() ? "" : noun + in_quotes(mismatch.part) + ", ", mismatch.field,
                     mismatch.stored, mismatch.replayed);
}

}  // namespace softsim
