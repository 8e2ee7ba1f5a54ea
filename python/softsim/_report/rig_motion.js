// A rig's motion, as rig_playback.py packs it, and where in the picture a clip is. How deep it is comes from the run.

const minus = (a, b) => plus(a, b, -1);
const times = (a, factor) => a.map((value) => value * factor);
const between = (a, b, share) => plus(a, minus(b, a), share);
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const unit = (a, otherwise = [0, 1, 0]) => (Math.hypot(...a) > 1e-9 ? times(a, 1 / Math.hypot(...a)) : otherwise);
const mean = (places) => times(places.reduce((sum, place) => plus(sum, place)), 1 / places.length);
const greatest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

// How deep a place is in a collider, and the way `out` of it.
function entry(collider, place) {
  const from = minus(place, collider.start);
  const along = minus(collider.end, collider.start);
  if (collider.shape === "plane") return { depth: -dot(from, unit(along)), out: unit(along) };
  if (collider.shape === "box") {
    const faces = collider.axes.map((axis, index) => ({
      depth: collider.half_m[index] - Math.abs(dot(from, axis)),
      out: times(axis, dot(from, axis) < 0 ? -1 : 1),
    }));
    const beyond = faces.reduce((sum, face) => plus(sum, face.out, Math.max(0, -face.depth)), [0, 0, 0]);
    if (Math.hypot(...beyond) > 1e-9) return { depth: -Math.hypot(...beyond), out: unit(beyond) };
    return faces.reduce((nearest, face) => (face.depth < nearest.depth ? face : nearest));
  }
  const share = Math.max(0, Math.min(1, dot(from, along) / (dot(along, along) || 1)));
  const radial = plus(from, along, -share);
  const side = collider.inside ? -1 : 1;
  return { depth: side * (collider.radius_m - Math.hypot(...radial)), out: times(unit(radial), side) };
}

class RigMotion {
  static async load(stored) {
    const joints = stored.chains.reduce((sum, chain) => sum + chain.joints.length, 0);
    const series = 2 + 4 * joints + 6 * stored.colliders.length + 3 * stored.bones.length;
    const values = await unpack(stored.packed, series, stored.frames);
    const spans = stored.timeline && await unpack(stored.timeline.packed, 1 + stored.chains.length, stored.timeline.spans);
    const vr = stored.vr && await VrMotion.load(stored.vr, stored.frames);
    return new RigMotion({ ...stored, vr }, values, spans);
  }

  constructor(stored, values, spans) {
    Object.assign(this, stored);
    this.value = (series, frame) => values[series * this.frames + frame];
    this.spanTime = (span) => spans[span] / 1e6;
    this.spanDepth = (chain, span) => spans[(1 + chain) * this.timeline.spans + span] * this.step_m;

    // A rod is a bone or a link: two joints, a radius, and the colliders that it meets. A link's depth is stored
    // with the bone that ends at its first joint, so that joint has it among its `rods`.
    this.joints = [];
    for (const chain of this.chains) {
      chain.first = this.joints.length;
      chain.joints.forEach((name, level) => {
        const b = this.joints.length;
        const bone = { a: b - 1, b, radius: chain.radius_m[level - 1], colliders: chain.colliders, isFirst: level === 1 };
        this.joints.push({ name, chain, rods: level ? [bone] : [] });
      });
    }
    for (const [one, other] of this.links.map((pair) => pair.map((index) => this.chains[index]))) {
      const colliders = one.colliders.filter((each) => other.colliders.includes(each));
      for (let level = 1; level < Math.min(one.joints.length, other.joints.length); ++level) {
        const radius = (one.radius_m[level - 1] + other.radius_m[level - 1]) / 2;
        const [a, b] = [one.first + level, other.first + level];
        this.joints[a].rods.push({ a, b, radius, colliders, isLink: true });
      }
    }
  }

  tick(frame) {
    return this.value(0, frame);
  }

  time(frame) {
    return this.value(1, frame) / 1e6;
  }

  // Everything's place in one frame, and each joint's depth.
  pose(frame) {
    let series = 2;
    const next = () => this.value(series++, frame) * this.step_m;
    const places = (items) => items.map(() => [next(), next(), next()]);
    const [joints, starts, ends, bones] = [this.joints, this.colliders, this.colliders, this.bones].map(places);
    const colliders = this.colliders.map((each, index) => ({ ...each, start: starts[index], end: ends[index] }));
    return { joints, colliders, bones, depths: this.joints.map(next), vr: this.vr?.pose(frame) };
  }

  isClip(depth_m) {
    return depth_m > this.least_clip_m + this.step_m / 2;
  }

  // Each joint that clips, the deepest first, with the `rod` that does, the `share` along it and the way `out`.
  clips(pose) {
    const found = [];
    this.joints.forEach((joint, index) => {
      if (!this.isClip(pose.depths[index])) return;
      let best = { reach: -Infinity, rod: joint.rods[0], share: 1, out: [0, 1, 0], collider: null };
      for (const rod of joint.rods) {
        const [a, b] = [pose.joints[rod.a], pose.joints[rod.b]];
        const half = Math.hypot(...minus(b, a)) / 2;
        for (const collider of rod.colliders.map((each) => pose.colliders[each])) {
          if (entry(collider, between(a, b, 0.5)).depth + rod.radius + half < 0) continue;
          // As in the probe, a first bone's shaft counts only beyond the depth of its root, which nothing can move.
          const excused = rod.isFirst ? Math.max(0, entry(collider, a).depth + rod.radius) : 0;
          for (let step = 0; step <= 32; ++step) {
            const { depth, out } = entry(collider, between(a, b, step / 32));
            const reach = depth + rod.radius - (step < 32 ? excused : 0);
            if (reach > best.reach) best = { reach, rod, share: step / 32, out, collider };
          }
        }
      }
      found.push({ ...best, joint, depth: pose.depths[index] });
    });
    return found.sort((one, other) => other.depth - one.depth);
  }
}

// The point of a clipping rod's surface that is deepest in the collider.
function deepestPlace(pose, clip) {
  return plus(between(pose.joints[clip.rod.a], pose.joints[clip.rod.b], clip.share), clip.out, -clip.rod.radius);
}
