// A VR body's motion, as vr_playback.py packs it, on the frames of the rig's.

// The X, Y and Z that a quaternion turns the world's into.
function axesOf(quaternion) {
  const [x, y, z, w] = times(quaternion, 1 / Math.hypot(...quaternion));
  return [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map((axis) =>
    plus(axis, cross([x, y, z], plus(cross([x, y, z], axis), axis, w)), 2));
}

// A part at a place, in the form of a chain's collider.
function placed(part, place, axes) {
  const half = axes.reduce((sum, axis, index) => plus(sum, axis, part.half[index]), [0, 0, 0]);
  return { ...part, place, axes, start: part.shape === "plane" ? place : minus(place, half), end: plus(place, half) };
}

class VrMotion {
  static async load(stored, frames) {
    const series = stored.fields.reduce((sum, { size, count }) => sum + size * count, 0);
    const steered = stored.bodies.filter((body) => "ghost_m" in body);
    const values = await unpack(stored.packed, series, frames);
    const spans = stored.timeline && await unpack(stored.timeline.packed, 1 + steered.length, stored.timeline.spans);
    return new VrMotion({ ...stored, steered, frames }, values, spans);
  }

  constructor(stored, values, spans) {
    Object.assign(this, stored);
    this.value = (series, frame) => values[series * this.frames + frame];
    this.spanTime = (span) => spans[span] / 1e6;
    this.spanLag = (body, span) => spans[(1 + this.steered.indexOf(body)) * this.timeline.spans + span] / 1e6;
    this.obstacles = this.obstacles.map((part) => placed(part, part.place, part.axes));
    this.events = this.events.map(([tick, time_s, kind, part, other]) => ({ tick, time_s, kind, part, other }));
  }

  // The head if there is one, each body with its target and its figures, and each arm's three joints.
  pose(frame) {
    let series = 0;
    const row = {};
    for (const { name, step, size, count } of this.fields) {
      const next = () => this.value(series++, frame) * step;
      row[name] = Array.from({ length: count }, () => (size === 1 ? next() : Array.from({ length: size }, next)));
    }
    const bodies = this.bodies.map((body, index) => {
      const { chaser } = body;
      const own = { ...placed(body, row.position_m[index], axesOf(row.rotation[index])), contact: row.contact_force_n[index] };
      if (chaser < 0) return own;
      const target = placed(body, row.target_m[chaser], axesOf(row.target_rotation[chaser]));
      const [lag, force, isGhost, isAtBudget] = ["lag_m", "force_n", "ghost", "at_force_budget"].map((name) => row[name][chaser]);
      return { ...own, target, lag, force, isGhost, isAtBudget, holds: this.bodies[row.holds[chaser]] };
    });
    const arms = this.arms.map((hand, arm) =>
      ({ hand: bodies[hand], joints: [row.shoulder_m[arm], row.elbow_m[arm], row.wrist_m[arm]] }));
    const head = row.head_m.length ? { place: row.head_m[0], axes: axesOf(row.head_rotation[0]) } : null;
    return { head, bodies, arms };
  }

  // Of the hands and the torso, or of `focus` if it is one of those.
  lagging(focus) {
    return this.steered.includes(focus) ? [focus] : this.steered;
  }

  eventsOf(focus) {
    return this.events.filter(({ part, other }) => !focus || focus.name === part || focus.name === other);
  }
}

// The corners of the box around a body.
function extentOf(body) {
  const reach = body.radius_m + greatest(body.half_m);
  return [body.start, body.end].flatMap((end) => [-reach, reach].map((shift) => end.map((value) => value + shift)));
}
