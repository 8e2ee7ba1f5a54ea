#include "softsim/probe/model_tune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/chain_ringdown.hpp"
#include "softsim/probe/look_search.hpp"
#include "softsim/probe/rig_lint.hpp"
#include "softsim/rig/model_edit.hpp"

namespace softsim {
namespace {

void require_model_options(const TuneOptions& options, const Scene& scene) {
  if (!scene.model || scene.model->path != scene.file) {
    throw Error(scene.place, "tune changes the values in a model's own file",
                "Give the .vrm, .glb or .gltf file itself");
  }
  const PlantOptions& plant = options.plant;
  const SceneOptions& settings = plant.settings;
  if (options.signal || !options.marker.empty() || !options.frequency_hz.empty() || !options.zeta.empty() ||
      !options.band.empty() || options.tolerance || options.zeta_tolerance || options.max_states ||
      !plant.is_only_a_scene() || !plant.part.empty() || scene.rig.is_matched || settings.scale) {
    throw Error(scene.place, "a model is tuned to its own look, with the vrm solver",
                "Give only --to-rate, --to-scale, --rate, --profile and a recording");
  }
  if (!options.to_rate_hz && !options.to_scale) {
    throw Error(scene.place, "there is nothing to tune it for", "Give --to-rate HZ, or --to-scale S, or both");
  }
}

/// To six figures, which is all that a 32-bit engine keeps.
double brief(double value) { return parse_number(fmt::format("{:.6g}", value)).value_or(value); }

/// Multiplies all that is a length or a speed. UniVRM scales the radius of most colliders itself.
rig::Rig with_lengths_times(double scale, rig::Rig rig) {
  for (rig::Chain& chain : rig.chains) {
    for (rig::BoneParams& bone : chain.bones) {
      for (double* const value : {&bone.stiffness, &bone.gravity_power, &bone.radius_m}) *value *= scale;
    }
  }
  for (rig::Collider& collider : rig.colliders) {
    if (rig.profile != rig::Profile::univrm || collider.inside) collider.radius_m *= scale;
  }
  return rig;
}

rig::Edits edits_between(const rig::Rig& before, const rig::Rig& after, Json& changes) {
  rig::Edits edits;
  const auto change = [&](const std::string& part, const std::string& pointer, const char* key, double from,
                          double to) {
    if (from == to || !edits[pointer].emplace(key, brief(to)).second) return;
    changes.push_back({{"part", part}, {"pointer", pointer + "/" + key}, {"before", from}, {"after", brief(to)}});
  };
  for (std::size_t chain = 0; chain < before.chains.size(); ++chain) {
    for (std::size_t index = 0; index < before.chains[chain].bones.size(); ++index) {
      const rig::BoneParams& from = before.chains[chain].bones[index];
      const rig::BoneParams& to = after.chains[chain].bones[index];
      const std::string& name = before.nodes[before.chains[chain].joints[index]].name;
      change(name, from.source, from.source.starts_with("/extensions/VRM/") ? "stiffiness" : "stiffness",
             from.stiffness, to.stiffness);
      change(name, from.source, "dragForce", from.drag, to.drag);
      change(name, from.source, "gravityPower", from.gravity_power, to.gravity_power);
      change(name, from.source, "hitRadius", from.radius_m, to.radius_m);
    }
  }
  for (std::size_t index = 0; index < before.colliders.size(); ++index) {
    const rig::Collider& from = before.colliders[index];
    change(from.name, from.source, "radius", from.radius_m, after.colliders[index].radius_m);
  }
  return edits;
}

void write_model(const TuneOptions& options, const rig::ModelFile& model, const rig::Edits& edits, AtomicFile& file,
                 Json& warnings) {
  file.append(rig::edited(model, edits));
  file.publish();
  const auto folder_of = [](const std::filesystem::path& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path)).parent_path();
  };
  const auto is_outside = [](const Json& item) {
    return item.is_object() && item.contains("uri") && !item["uri"].dump().starts_with("\"data:");
  };
  const bool has_files = std::ranges::any_of(model.document->value("buffers", Json()), is_outside) ||
                         std::ranges::any_of(model.document->value("images", Json()), is_outside);
  if (has_files && folder_of(options.output) != folder_of(model.path)) {
    warnings.push_back("the new file refers to the model's buffers and images by their names: copy them beside it");
  }
}

void require_model_output(const std::filesystem::path& output, const Job& job) {
  require_distinct(output, job.files);
  const std::string ending = lower(output.extension().string());
  const bool is_glb = job.scene.model->is_glb();
  if (is_glb ? ending == ".vrm" || ending == ".glb" : ending == ".gltf") return;
  throw Error(output.string(), "the new file is of the same kind as the model",
              is_glb ? "Name it .vrm or .glb" : "Name it .gltf");
}

}  // namespace

Json model_tune_report(const TuneOptions& options, const Progress& progress) {
  const Scene scene = scene_of(options.plant);
  require_model_options(options, scene);
  const double to_rate_hz = require_in(rate_range, options.to_rate_hz.value_or(scene.rate_hz), "--to-rate");
  const double to_scale = require_in(scale_range, options.to_scale.value_or(1), "--to-scale");
  const InputOptions loaded = with_trace_loaded(options.input);
  const Job own = chain_job_at(scene, loaded, scene.rate_hz);
  std::optional<AtomicFile> file;
  if (!options.output.empty()) {
    require_model_output(options.output, own);
    file.emplace(options.output);
  }
  // A model and its motion at another scale are the same model with its values divided by that scale.
  const rig::Rig& original = own.scene.rig;
  const LookSearch search(own, chain_job_at(scene, loaded, to_rate_hz));
  std::size_t still = 0;
  for (std::size_t chain = 0; chain < original.chains.size() && to_rate_hz != scene.rate_hz; ++chain)
    still += search.swings(chain) ? 0 : 1;
  if (still == original.chains.size()) {
    throw Error(scene.place, "this motion swings none of its chains, so there is no look to keep",
                "Give another --trace");
  }
  const rig::Rig untuned = with_lengths_times(1 / to_scale, original);
  const rig::Rig tuned = to_rate_hz == scene.rate_hz ? original : search.best(progress);
  const std::vector<double> errors_before = search.errors_m(untuned);
  const std::vector<double> errors_after = search.errors_m(tuned);
  Json chains = Json::array();
  for (std::size_t chain = 0; chain < original.chains.size(); ++chain) {
    const auto outcome = [&](const rig::Rig& rig, double error_m) {
      return Json{{"error_m", error_m * to_scale},
                  {"error_share", error_m / std::max(search.swings_m()[chain], rig::least_bone_m)},
                  {"ring", ring_chain(rig, chain, to_rate_hz)["measured"]}};
    };
    chains.push_back({{"name", original.chains[chain].name},
                      {"swing_m", search.swings_m()[chain] * to_scale},
                      {"ring", ring_chain(original, chain, scene.rate_hz)["measured"]},
                      {"before", outcome(untuned, errors_before[chain])},
                      {"after", outcome(tuned, errors_after[chain])}});
  }
  Json changes = Json::array();
  const rig::Edits edits = edits_between(original, with_lengths_times(to_scale, tuned), changes);
  Json warnings = own.warnings;
  if (still > 0) warnings.push_back("nothing swings " + counted(still, "chain") + ", so that much is not tuned");
  for (const std::string& warning : rig_warnings(own.model.chains.layout)) warnings.push_back(warning);
  if (file) write_model(options, *own.scene.model, edits, *file, warnings);
  Json report = chain_report_head(scene);
  report.update({{"source", Json::parse(own.source)},
                 {"rate_hz", scene.rate_hz},
                 {"to_rate_hz", to_rate_hz},
                 {"to_scale", to_scale},
                 {"chains", std::move(chains)},
                 {"changes", std::move(changes)},
                 {"file", file ? Json(printable(options.output.string())) : Json()},
                 {"warnings", std::move(warnings)}});
  return report;
}

}  // namespace softsim
