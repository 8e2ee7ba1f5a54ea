#include "softsim/sim/binding.hpp"

#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/sim/vr_binding.hpp"
#include "softsim/trace/report.hpp"

namespace softsim {
namespace {

template <typename Resolve>
void resolve_trackers(Scene& scene, const Resolve& resolve) {
  for (PointSpec& point : scene.points) point.follow = resolve(point.follow);
  for (BodySpec& body : scene.bodies) body.follow = resolve(body.follow);
  for (rig::Node& node : scene.rig.nodes) {
    if (node.follows) node.follow = resolve(node.follow);
  }
  for (bulk::particles::Group& group : scene.particles.groups) {
    if (!group.follow.empty()) group.follow = resolve(group.follow);
  }
  for (bulk::tissue::Params& tissue : scene.tissues) tissue.follow = resolve(tissue.follow);
  if (scene.detail && !scene.detail->policy.follow.empty()) {
    scene.detail->policy.follow = resolve(scene.detail->policy.follow);
  }
}

}  // namespace

const Tracker& tracker_for(const std::string& wanted, const Trace& trace, const std::string& place) {
  if (!wanted.empty()) {
    if (const Tracker* tracker = trace.find(wanted)) return *tracker;
    throw Error(place, "there is no tracker " + in_quotes(wanted), suggest(wanted, tracker_names(trace)));
  }
  for (const char* usual : {"hips", "head"}) {
    if (const Tracker* tracker = trace.find(usual)) return *tracker;
  }
  if (trace.trackers.size() == 1) return trace.trackers.front();
  if (std::ranges::count(trace.trackers, true, &Tracker::has_rotation) == 1) {
    return *std::ranges::find(trace.trackers, true, &Tracker::has_rotation);
  }
  throw Error(place, "there is no hips or head tracker to follow",
              "Name one with --follow. " + suggest("", tracker_names(trace)));
}

const Tracker& Binding::tracker(const std::string& name) const {
  const auto made = std::ranges::find(fitted.trackers, name, &Tracker::name);
  return made == fitted.trackers.end() ? *trace->find(name) : *made;
}

std::shared_ptr<const Binding> bind_to_trace(Scene& scene, std::shared_ptr<const Trace> trace, const Trace* animation,
                                             const std::string& place) {
  const auto binding = std::make_shared<Binding>(Binding{std::move(trace)});
  const Trace& read = *binding->trace;
  if (!bind_vr_body(scene, animation, place, *binding) && scene.model) {
    binding->fitted = rig::retarget(scene.rig, scene.model->faces_plus_z, read, place);
  }
  if (!binding->fitted.account.empty())
    binding->assumptions.push_back(binding->fitted.account + " (--follow overrides)");
  const bool has_root = std::ranges::count(read.trackers, "root", &Tracker::name) > 0;
  for (rig::Node& node : scene.rig.nodes) {
    if (!node.follows || !node.follow.empty()) continue;
    node.follow = has_root ? "root" : tracker_for("", read, place).name;
    if (scene.model) binding->assumptions.push_back(node.follow + " moves the whole model (--follow overrides)");
  }
  resolve_trackers(scene, [&](const std::string& wanted) {
    const bool is_made = std::ranges::count(binding->fitted.trackers, wanted, &Tracker::name) > 0;
    return is_made ? wanted : tracker_for(wanted, read, place).name;
  });
  return binding;
}

void bind_to_nothing(Scene& scene) {
  resolve_trackers(scene, [](const std::string& wanted) { return wanted.empty() ? "root" : wanted; });
}

}  // namespace softsim
