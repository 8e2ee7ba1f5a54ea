#include "softsim/sim/job_size.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/core/memory.hpp"
#include "softsim/core/text.hpp"

namespace softsim {
namespace {

/// Points times ticks, with a kick counted as a tick and so each sub-step.
constexpr double most_point_ticks = 1e11;

/// The most that its points can take between them.
double substeps_in(const Job& job) {
  const Model& model = job.model;
  double substeps = 0;
  for (const Point& point : model.points) {
    const auto asked = static_cast<double>(model.adaptive.most_for(point.method.substeps) * job.ticks);
    const double per_s = point.is_matched() ? model.crowd.members()[point.slot].spring.least_steps_per_s : 0;
    substeps += std::max(asked, per_s * job.time_s(job.ticks));
  }
  // A bone costs several points, and more for each collider.
  const rig::Rig& rig = model.chains.layout.rig;
  auto steps = static_cast<double>(job.ticks * rig.substeps);
  if (rig.is_matched) steps = std::max(steps, rig.least_rate_hz * job.time_s(job.ticks));
  for (const rig::Chain& chain : rig.chains) {
    substeps += steps * static_cast<double>(chain.bones.size() * (4 + chain.colliders.size()));
  }
  const bulk::particles::Model& particles = model.bulk.particles;
  const auto count = static_cast<double>(particles.masses_kg.size());
  substeps += static_cast<double>(job.ticks * particles.params.substeps) *
              (count * (count / 8 + static_cast<double>(1 + particles.walls.size())) +
               static_cast<double>(particles.params.springs.size()));
  for (const bulk::tissue::Model& tissue : model.bulk.tissues) {
    substeps += 25 * static_cast<double>(tissue.cells.size()) *
                std::max(static_cast<double>(job.ticks), tissue.params.substeps_per_s * job.time_s(job.ticks));
  }
  const std::size_t of_vr =
      100 * model.vr.bodies.size() + 10 * model.vr.pairs.size() + model.vr.params.play_space.moves.size();
  return substeps + static_cast<double>(job.ticks) * static_cast<double>(of_vr);
}

}  // namespace

double memory_for_points(const Scene& scene) {
  // A point that is alone in the matched kernel's pack has 1 kB of responses for each count that it may take.
  const double of_solver =
      scene.fits_format_1() ? 0 : 4000 + (scene.is_adaptive() ? 1024.0 * static_cast<double>(scene.adaptive.most) : 0);
  const auto of_point = [&](const std::string& name) {
    return 11000 + of_solver + 36 * static_cast<double>(name.size());
  };
  double bytes = 8000 * static_cast<double>(scene.rig.nodes.size());
  for (const bulk::tissue::Params& tissue : scene.tissues) {
    bytes += 4000 * static_cast<double>(tissue.cells[0] * tissue.cells[1] * tissue.cells[2]);
  }
  for (const PointSpec& point : scene.points) bytes += of_point(point.name);
  for (const BodySpec& body : scene.bodies) bytes += 6 * of_point(body.name);
  return bytes;
}

void require_memory_for(const Scene& scene) {
  const std::size_t points = scene.points.size() + 6 * scene.bodies.size();
  require_memory(memory_for_points(scene), scene.place, counted(points, "point"), "Use fewer");
}

void require_bounded_work(const Job& job, const Scene& scene) {
  const double work = substeps_in(job) + static_cast<double>(job.model.points.size() * job.model.kicks.size());
  if (work > most_point_ticks) {
    throw Error(scene.place,
                fmt::format("{} points{}{}{} for {} ticks and {} is too much for one run", job.model.points.size(),
                            scene.vr.empty() ? "" : " and a VR body", scene.has_masses() ? " and its other masses" : "",
                            scene.rig.empty() ? "" : " and " + counted(job.model.chains.layout.bones.size(), "bone"),
                            job.ticks, counted(job.model.kicks.size(), "kick")),
                fmt::format("Keep points times ticks times sub-steps to {:.0e}: use fewer points, or give --ticks",
                            most_point_ticks));
  }
}

}  // namespace softsim
