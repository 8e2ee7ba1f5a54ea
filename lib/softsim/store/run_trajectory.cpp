#include "softsim/store/run_trajectory.hpp"

#include <algorithm>
#include <utility>

#include "softsim/probe/dump.hpp"
#include "softsim/sim/player.hpp"
#include "softsim/store/bulk_fields.hpp"
#include "softsim/store/verify.hpp"

namespace softsim {
namespace {

Words words_of(const q8::Q8Vec& anchor, const q8::State& state, const Vec3& anchor_m, const Vec3& position_m) {
  Words words{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    words[axis] = static_cast<double>(anchor[axis]);
    words[3 + axis] = static_cast<double>(state.position[axis]);
    words[6 + axis] = static_cast<double>(state.velocity[axis]);
    words[9 + axis] = static_cast<double>(state.position[axis] - anchor[axis]);
    words[12 + axis] = anchor_m[axis];
    words[15 + axis] = position_m[axis];
  }
  return words;
}

class StoredFrames {
 public:
  StoredFrames(RunFile& file, const Job& job) : file_(&file), job_(&job) {}

  bool operator()(Frame& frame) {
    if (tick_ > job_->ticks) return false;
    if (next_ == rows_.states.size()) read_block();
    frame.tick = tick_++;
    frame.parts.resize(job_->model.points.size());
    for (std::optional<Words>& words : frame.parts) {
      words = words_of(rows_.anchors[next_], rows_.states[next_], anchors_m_[next_], positions_m_[next_]);
      ++next_;
    }
    return true;
  }

 private:
  void read_block() {
    const auto first = static_cast<std::size_t>(tick_);
    const auto all_rows = static_cast<std::size_t>(job_->ticks) + 1;
    rows_ = read_rows(*file_, *job_, first, std::min(block_rows(job_->model), all_rows - first));
    for (const auto& [path, metres] :
         {std::pair("/points/anchor_m", &anchors_m_), {"/points/position_m", &positions_m_}}) {
      file_->require(path, ElementType::float64, {all_rows, job_->model.points.size(), 3}, "m");
      metres->resize(rows_.states.size());
      file_->read(path, first, std::as_writable_bytes(std::span(*metres)));
    }
    next_ = 0;
  }

  RunFile* file_;
  const Job* job_;
  std::int64_t tick_ = 0;
  StoredRows rows_;
  std::vector<Vec3> anchors_m_;
  std::vector<Vec3> positions_m_;
  std::size_t next_ = 0;
};

/// Of each chain in turn. A node that ends one chain and starts another is there once.
std::vector<std::size_t> joints_of(const rig::Rig& rig) {
  std::vector<bool> is_listed(rig.nodes.size());
  std::vector<std::size_t> joints;
  for (const rig::Chain& chain : rig.chains) {
    for (const std::size_t node : chain.joints) {
      if (!is_listed[node]) joints.push_back(node);
      is_listed[node] = true;
    }
  }
  return joints;
}

class ReplayedFrames {
 public:
  explicit ReplayedFrames(const Job& job) : job_(&job), player_(job), joints_(joints_of(job.scene.rig)) {}

  bool operator()(Frame& frame) {
    if (std::exchange(has_started_, true)) {
      if (player_.is_done()) return false;
      player_.next();
    }
    const Model& model = job_->model;
    frame.tick = player_.state().tick;
    frame.parts.resize(model.points.size());
    for (std::size_t index = 0; index < model.points.size(); ++index) {
      const Point& point = model.points[index];
      const Place place = player_.place(index);
      frame.parts[index] = point.is_matched()
                               ? words_of({}, {}, place.anchor_m, place.position_m)
                               : words_of(anchor_of(model, point, player_.poses(), player_.state().points),
                                          player_.state().points[point.slot], place.anchor_m, place.position_m);
    }
    player_.read_rig(posture_);
    for (const std::size_t node : joints_) frame.parts.emplace_back(words_of({}, {}, {}, posture_.world[node].origin));
    for (const vr::BodyState& body : player_.state().vr.bodies)
      frame.parts.emplace_back(words_of({}, {}, {}, body.pose.position_m));
    const bulk::State& masses = player_.state().bulk;
    for (const Vec3& position_m : masses.particles.positions_m)
      frame.parts.emplace_back(words_of({}, {}, {}, position_m));
    for (std::size_t index = 0; index < masses.tissues.size(); ++index) {
      for (const auto& vertex : bulk::tissue::vertices_of(model.bulk.tissues[index], masses.tissues[index])) {
        frame.parts.emplace_back(words_of({}, {}, {}, vertex.position_m));
      }
    }
    return true;
  }

 private:
  const Job* job_;
  Player player_;
  std::vector<std::size_t> joints_;
  rig::Posture posture_;
  bool has_started_ = false;
};

}  // namespace

Trajectory run_trajectory(RunFile& file, const Job& job, const Progress& progress) {
  const bool is_replayed = file.attributes().every > 1 || !job.model.matched_points.empty() || job.model.has_rig() ||
                           job.model.has_vr_body() || job.model.has_bulk();
  Trajectory run{.place = file.place(),
                 .kind = is_replayed ? "replayed" : "stored",
                 .unit_m = job.model.unit_m,
                 .rate_hz = job.model.rate_hz,
                 .last_tick = job.ticks};
  for (const Point& point : job.model.points) {
    run.parts.push_back(
        {point.name, std::bitset<word_count>().set() << (point.is_matched() ? first_word_in_metres : 0)});
  }
  const auto add_placed = [&](std::string name) {
    run.parts.push_back({std::move(name), std::bitset<word_count>().set() << (word_count - 3)});
  };
  for (const std::size_t node : joints_of(job.scene.rig)) add_placed(job.scene.rig.nodes[node].name);
  for (const vr::Part& body : std::span(job.model.vr.parts).first(job.model.vr.bodies.size())) add_placed(body.name);
  for (const std::string& name : job.model.bulk.particles.names()) add_placed(name);
  for (const bulk::tissue::Model& tissue : job.model.bulk.tissues) {
    for (std::size_t vertex = 0; vertex < tissue.homes_m.size(); ++vertex) add_placed(vertex_name(tissue, vertex));
  }
  if (is_replayed) {
    require_verified(file, {}, progress);
    run.next = ReplayedFrames(job);
  } else {
    run.next = StoredFrames(file, job);
  }
  return run;
}

Trajectory open_trajectory(const std::filesystem::path& path, const Progress& progress) {
  if (!RunFile::looks_like_one(path)) return read_dump(path);
  const auto file = std::make_shared<RunFile>(path);
  const auto job = std::make_shared<const Job>(stored_job(*file));
  Trajectory run = run_trajectory(*file, *job, progress);
  run.is_changed = run.kind == "stored" && !file->is_intact(progress);
  run.next = [file, job, next = std::move(run.next)](Frame& frame) { return next(frame); };
  return run;
}

}  // namespace softsim
