// One tick of the vrm solver for some chains (spec 14.2), written once for a double and for a vector of them.
//
// Include it after bone_arithmetic.hpp, in a namespace that has `width`, and `load_real` and `store_real` for `Lanes`.

struct Loader {
  std::size_t first;

  [[gnu::always_inline]] Real operator()(const Lanes& lanes) const { return load_real(&lanes[first]); }
  [[gnu::always_inline]] Vec operator()(const VecLanes& v) const { return {(*this)(v.x), (*this)(v.y), (*this)(v.z)}; }

  [[gnu::always_inline]] Frame operator()(const rig::FrameOf<VecLanes>& f) const {
    return {(*this)(f.x), (*this)(f.y), (*this)(f.z), (*this)(f.origin)};
  }

  [[gnu::always_inline]] void store(Real value, Lanes& lanes) const { store_real(value, &lanes[first]); }

  [[gnu::always_inline]] void store(const Vec& v, VecLanes& lanes) const {
    store(v.x, lanes.x);
    store(v.y, lanes.y);
    store(v.z, lanes.z);
  }
};

[[gnu::always_inline]] inline Frame spread_frame(const rig::Frame& f) {
  return {spread(f.x), spread(f.y), spread(f.z), spread(f.origin)};
}

/// A bone whose head is known.
struct Pivot {
  Frame frame;
  Vec rest;
  Real length_m = splat(0);
};

[[gnu::always_inline]] inline Vec held(const BonePack& bone, const Pivot& pivot, const Vec& tail, const Loader& load) {
  Vec direction = unit(tail - pivot.frame.origin, pivot.rest);
  if (bone.has_limit) direction = limited(bone, Frame(pivot.frame), Vec(direction), load);
  return pivot.frame.origin + direction * pivot.length_m;
}

/// Returns where the tail is then.
[[gnu::always_inline]] inline Vec collide(const BonePack& bone, const Pivot& pivot, Vec tail, const Tick& tick,
                                          Lanes& touched, const Loader& load) {
  const Real& zero = splat(0);
  const bool is_univrm = tick.profile == rig::Profile::univrm;
  const Real& radius = load(bone.radius_m);
  const Mask& is_live = load(bone.is_idle) < splat(1);
  load.store(zero, touched);
  for (const rig::Placed* const collider : tick.near) {
    const bool is_plane = collider->shape == rig::Shape::plane;
    Vec pushed = tail;
    Mask hit = is_live;
    if (is_plane) {
      const Real& gap = dot(tail - spread(collider->start), spread(collider->normal)) - radius;
      hit = both(is_live, gap < zero);
      if (!any(hit)) continue;
      pushed = tail - spread(collider->normal) * gap;
    } else {
      const bool is_from_head = is_univrm && !collider->inside;
      const Vec& core = is_from_head ? core_of(*collider, pivot.frame.origin) : core_of(*collider, tail);
      const Vec& away = tail - core;
      const Real& reach = collider->inside ? splat(collider->radius_m) - radius : splat(collider->radius_m) + radius;
      hit = both(is_live, collider->inside ? dot(away, away) > reach * pick(reach < zero, negated(reach), reach)
                                           : dot(away, away) < reach * reach);
      if (!any(hit)) continue;
      pushed = core + unit(away, spread(rig::up)) * reach;
    }
    Vec result = held(bone, pivot, pushed, load);
    if (is_univrm && (is_plane || collider->inside)) result = either(load(bone.limit) > zero, result, pushed);
    tail = either(hit, result, tail);
    load.store(pick(hit, splat(1), load(touched)), touched);
  }
  return tail;
}

/// `above` is the turned frame of the bone before. Returns this one's.
[[gnu::always_inline]] inline Frame step_bone(const BonePack& bone, StatePack& state, const Frame& above,
                                              const Tick& tick, const Loader& load) {
  const Frame& frame = compose(above, load(bone.step));
  Pivot pivot{frame, unit(carry(frame, load(bone.line)), spread(rig::up)), load(bone.length_m)};
  if (tick.profile == rig::Profile::three_vrm) {
    const Vec& stale = load(state.end) - frame.origin;
    pivot.length_m = pick(load(bone.is_virtual) > splat(0), pivot.length_m, root(dot(stale, stale)));
  }
  const Vec& now = load(state.now);
  Vec tail = now + (now - load(state.before)) * load(bone.keep);
  Vec gravity = load(bone.gravity);
  if (tick.center != nullptr) {
    const Frame& center = spread_frame(*tick.center);
    tail = at(center, tail);
    if (tick.profile == rig::Profile::godot) {
      const Vec& up = spread(rig::up);
      gravity = carry({unit(center.x, up), unit(center.y, up), unit(center.z, up), up}, gravity);
    }
  }
  tail = held(bone, pivot, tail + (pivot.rest * load(bone.stiffness) + gravity) * splat(tick.step_s), load);
  tail = collide(bone, pivot, tail, tick, state.touched, load);

  load.store(now, state.before);
  load.store(tick.center == nullptr ? tail : into(spread_frame(*tick.center), tail), state.now);
  const Aim& aimed = aim(bone, frame, tail - frame.origin, load);
  const Turn& turn = tick.profile == rig::Profile::univrm
                         ? unless(aimed.along > aimed.size * splat(0.999999), aimed.turn)
                         : aimed.turn;
  load.store(Vec{turn.x, turn.y, turn.z}, state.turn);
  load.store(turn.w, state.turn_w);
  const Frame& turned = spun(frame, turn);
  if (tick.profile == rig::Profile::three_vrm) load.store(at(turned, load(bone.reach)), state.end);
  return turned;
}

inline void step_pack(const Pack& pack, const Tick& tick) {
  for (Loader load{0}; load.first < pack.chains; load.first += width) {
    Frame frame = load(*pack.parents);
    for (std::size_t level = 0; level < pack.bones.size(); ++level) {
      frame = step_bone(pack.bones[level], pack.states[level], frame, tick, load);
    }
  }
}
