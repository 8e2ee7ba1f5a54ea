// A VR body as a run file stores it (spec 16.1).
#include <algorithm>
#include <nlohmann/json.hpp>

#include "softsim/scene/rig_keys.hpp"
#include "softsim/scene/vr_keys.hpp"
#include "softsim/scene/vr_scene.hpp"

namespace softsim {
namespace {

class KeyWriter {
 public:
  template <typename Item, typename Keys>
  static Json write(const Item& item, const Keys& keys) {
    KeyWriter writer;
    keys(writer, item);
    return std::move(writer.json_);
  }

  static void require(const char* /*key*/, const char* /*remedy*/) {}
  void real(const char* key, double value, const Range& /*range*/) { json_[key] = value; }
  void real(const char* key, const std::optional<double>& value, const Range& /*range*/) {
    json_[key] = or_null(value);
  }
  void integer(const char* key, std::int64_t value, std::int64_t /*most*/) { json_[key] = value; }
  void flag(const char* key, bool value) { json_[key] = value; }
  void direction(const char* key, const Vec3& v) { json_[key] = {v.x, v.y, v.z}; }
  void vector(const char* key, const Vec3& v, const Range& /*range*/) { direction(key, v); }
  void rotation(const char* key, const std::optional<Quat>& q) {
    json_[key] = q ? Json{q->x, q->y, q->z, q->w} : Json();
  }
  void name(const char* key, const std::string& value) { json_[key] = value; }
  void name_or_null(const char* key, const std::string& value) { json_[key] = value.empty() ? Json() : Json(value); }
  void shape(const vr::Part& part, vr::Shape /*most*/) { choice("shape", part.shape, rig::shape_names); }

  template <typename Choice, typename Names>
  void choice(const char* key, Choice value, const Names& names) {
    json_[key] = names.at(static_cast<std::size_t>(value));
  }

  void span(const vr::Span& when, const char* end_key) {
    if (when.span_s) {
      json_[end_key == nullptr ? "time_s" : "from_s"] = (*when.span_s)[0];
      if (end_key != nullptr) json_["to_s"] = (*when.span_s)[1];
    } else {
      json_["tick"] = when.tick;
      if (end_key != nullptr) json_[end_key] = when.end_tick;
    }
  }

  template <typename Item, typename Keys>
  void object(const char* key, const Item& item, const Keys& keys) {
    json_[key] = write(item, keys);
  }

  template <typename Item, typename Keys>
  void list(const char* key, const std::vector<Item>& items, const Keys& keys) {
    json_[key] = Json::array();
    for (const Item& item : items) json_[key].push_back(write(item, keys));
  }

 private:
  Json json_ = Json::object();
};

void put_in_order(std::vector<vr::Hold>& holds) {
  std::ranges::stable_sort(holds, {}, [](const vr::Hold& hold) { return hold.when.tick; });
  std::map<std::string, vr::Span*> latest;
  for (vr::Hold& hold : holds) {
    vr::Span*& before = latest[hold.hand];
    if (before != nullptr) before->end_tick = std::min(before->end_tick, hold.when.tick);
    before = &hold.when;
  }
  std::erase_if(holds, [](const vr::Hold& hold) { return hold.when.end_tick == hold.when.tick; });
}

}  // namespace

void for_each_span(vr::Params& params, const std::function<void(vr::Span&)>& change) {
  for (vr::Hold& grab : params.grabs) change(grab.when);
  for (vr::Hold& pull : params.play_space.pulls) change(pull.when);
  for (vr::Move& move : params.play_space.moves) change(move.when);
}

void keep_times(vr::Params& params, double rate_hz) {
  const auto time_of = [&](std::int64_t tick) { return std::min(static_cast<double>(tick - 1) / rate_hz, 1e9); };
  for_each_span(params, [&](vr::Span& when) {
    if (!when.span_s) when.span_s = {time_of(when.tick), time_of(when.end_tick)};
  });
}

vr::Params in_ticks(vr::Params params, double rate_hz) {
  for_each_span(params, [&](vr::Span& when) {
    const auto [tick, end_tick] =
        grab_ticks({.tick = when.tick, .release_tick = when.end_tick, .span_s = when.span_s}, rate_hz);
    when = {tick, end_tick};
  });
  for (vr::Move& move : params.play_space.moves) {
    if (!move.lasts()) move.when.end_tick = move.when.tick + 1;
  }
  put_in_order(params.grabs);
  put_in_order(params.play_space.pulls);
  return params;
}

Json to_json(const vr::Params& params) {
  Json json{{"left_hand", nullptr}, {"right_hand", nullptr}, {"torso", nullptr}, {"avatar", nullptr}};
  for (const vr::Hand& hand : params.hands) {
    json[hand.part.name] = KeyWriter::write(hand, [](KeyWriter& io, const auto& each) { vr_keys::of_hand(io, each); });
  }
  if (params.has_torso) {
    json["torso"] =
        KeyWriter::write(params.torso, [](KeyWriter& io, const auto& each) { vr_keys::of_torso(io, each); });
  }
  if (params.has_avatar) {
    json["avatar"] =
        KeyWriter::write(params.avatar, [](KeyWriter& io, const auto& each) { vr_keys::of_avatar(io, each); });
  }
  json.update(KeyWriter::write(params, [](KeyWriter& io, const auto& each) { vr_keys::of_body(io, each); }));
  return json;
}

}  // namespace softsim
