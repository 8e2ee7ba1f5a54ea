#include "softsim/store/bulk_fields.hpp"

#include <functional>

namespace softsim {
namespace {

template <typename Value, typename Items, typename Pick>
std::vector<Value> column_of(const Items& items, const Pick& pick) {
  std::vector<Value> values;
  values.reserve(std::size(items));
  for (const auto& item : items) values.emplace_back(std::invoke(pick, item));
  return values;
}

}  // namespace

std::string vertex_name(const bulk::tissue::Model& tissue, std::size_t vertex) {
  return tissue.params.name + "." + std::to_string(vertex);
}

BulkFields::BulkFields(const bulk::Model& model, const RunDimensions& d, FieldEmitter& out)
    : model_(&model), out_(&out) {
  if (!model.particles.empty()) declare_particles(d);
  if (!model.tissues.empty()) declare_tissues(d);
  if (!model.has_levels()) return;
  levels_ = out.declare<std::int64_t>(
      "/detail/level", {d.tick, labelled("part", column_of<std::string>(model.parts, &bulk::Part::name))});
}

void BulkFields::declare_particles(const RunDimensions& d) {
  const bulk::particles::Model& model = model_->particles;
  const auto particle = labelled("particle", model.names());
  out_->put_text("/particles/group", {particle}, column_of<std::string>(model.group_of, [&](std::size_t group) {
                   return model.params.groups[group].name;
                 }));
  out_->put("/particles/mass_kg", {particle}, model.masses_kg, "kg");
  vectors_[0] = out_->declare<double>("/particles/position_m", {d.tick, particle, d.xyz}, "m");
  vectors_[1] = out_->declare<double>("/particles/velocity_m_s", {d.tick, particle, d.xyz}, "m/s");
}

void BulkFields::declare_tissues(const RunDimensions& d) {
  std::vector<std::string> tissues;
  std::vector<std::string> names;
  std::vector<std::string> owners;
  std::vector<double> masses_kg;
  std::vector<double> homes_m;
  std::vector<std::int64_t> corners;
  for (const bulk::tissue::Model& tissue : model_->tissues) {
    tissues.push_back(tissue.params.name);
    for (const bulk::tissue::Cell& cell : tissue.cells) {
      for (const bulk::tissue::Tetrahedron& part : cell.parts) {
        for (const std::size_t corner : part.corners)
          corners.push_back(static_cast<std::int64_t>(names.size() + corner));
      }
    }
    for (std::size_t vertex = 0; vertex < tissue.homes_m.size(); ++vertex) {
      names.push_back(vertex_name(tissue, vertex));
      owners.push_back(tissue.params.name);
      masses_kg.push_back(tissue.masses_kg[vertex]);
      add_vector(homes_m, tissue.homes_m[vertex]);
    }
  }
  const auto vertex = labelled("vertex", names);
  const Dimensions each_tissue{d.tick, labelled("tissue", tissues), d.xyz};
  out_->put_text("/tissues/owner", {vertex}, owners);
  out_->put("/tissues/mass_kg", {vertex}, masses_kg, "kg");
  out_->put("/tissues/home_m", {vertex, d.xyz}, homes_m, "m");
  out_->put("/tissues/corners", {numbered("tetrahedron", corners.size() / 4), numbered("corner", 4)}, corners);
  vectors_[2] = out_->declare<double>("/tissues/position_m", {d.tick, vertex, d.xyz}, "m");
  vectors_[3] = out_->declare<double>("/tissues/center_m", each_tissue, "m");
  vectors_[4] = out_->declare<double>("/tissues/anchor_m", each_tissue, "m");
}

void BulkFields::add(const Block& block, std::span<const std::size_t> kept) const {
  std::array<std::vector<double>, 5> reals;
  std::vector<std::int64_t> levels;
  for (const std::size_t index : kept) {
    const bulk::Row& row = block.bulk[index];
    for (const Vec3& each : row.particles.positions_m) add_vector(reals[0], each);
    for (const Vec3& each : row.particles.velocities_m_s) add_vector(reals[1], each);
    for (std::size_t number = 0; number < row.tissues.size(); ++number) {
      const bulk::tissue::Model& tissue = model_->tissues[number];
      const std::vector<bulk::tissue::Vertex> vertices = bulk::tissue::vertices_of(tissue, row.tissues[number]);
      for (const bulk::tissue::Vertex& vertex : vertices) add_vector(reals[2], vertex.position_m);
      add_vector(reals[3], bulk::tissue::center_of(tissue, vertices));
      add_vector(reals[4], basis_of(row.tissues[number].path.pose).at(tissue.center_m));
    }
    for (std::size_t part = 0; part < model_->parts.size(); ++part) {
      levels.push_back(static_cast<std::int64_t>(bulk::level_of(*model_, row, part)));
    }
  }
  for (std::size_t field = 0; field < reals.size(); ++field) out_->append(vectors_.at(field), reals.at(field));
  out_->append(levels_, levels);
}

void emit_bulk_events(const bulk::Model& model, const BulkTally& tally, FieldEmitter& out) {
  using bulk::Change;
  using bulk::particles::Impact;
  if (const std::vector<Impact>& impacts = tally.impacts; !impacts.empty()) {
    const Dimensions each{numbered("impact", impacts.size())};
    const auto names = [&](std::size_t Impact::* member) {
      return column_of<std::string>(impacts, [&](const Impact& one) { return model.particles.name_of(one.*member); });
    };
    out.put("/particles/impacts/tick", each, column_of<std::int64_t>(impacts, &Impact::tick), "tick");
    out.put_text("/particles/impacts/particle", each, names(&Impact::particle));
    out.put_text("/particles/impacts/other", each, names(&Impact::other));
    out.put("/particles/impacts/speed_m_s", each, column_of<double>(impacts, &Impact::speed_m_s), "m/s");
    out.put("/particles/impacts/impulse_n_s", each, column_of<double>(impacts, &Impact::impulse_n_s), "N s");
  }
  const std::vector<Change>& changes = tally.changes;
  if (changes.empty()) return;
  const Dimensions each{numbered("event", changes.size())};
  const auto levels = [&](bulk::Level Change::* member) {
    return column_of<std::string>(changes,
                                  [&](const Change& one) { return model.parts[one.part].name_of(one.*member); });
  };
  out.put("/detail/events/tick", each, column_of<std::int64_t>(changes, &Change::tick), "tick");
  out.put_text("/detail/events/part", each,
               column_of<std::string>(changes, [&](const Change& one) { return model.parts[one.part].name; }));
  out.put_text("/detail/events/from_level", each, levels(&Change::from));
  out.put_text("/detail/events/to_level", each, levels(&Change::to));
  out.put_text("/detail/events/cause", each, column_of<std::string>(changes, [](const Change& one) {
                 return bulk::cause_names.at(static_cast<std::size_t>(one.cause));
               }));
  out.put("/detail/events/pop_m", each, column_of<double>(changes, &Change::pop_m), "m");
}

}  // namespace softsim
