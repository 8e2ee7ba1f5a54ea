// Draws one pose of a rig. In a parallel projection a sphere is a circle and a capsule is a stadium, so from the side
// their overlap has its true size.

const [CHAIN, CLIP, SOLID] = ["#0072b2", "#b84a00", "#4d7a6b"];
const MOST_GAUGES = 40;
const MOST_CLIP_LABELS = 5;

const inMillimetres = (metres) => `${(1000 * metres).toFixed(1)} mm`;
const shortened = (name) => ([...name].length > 30 ? `${[...name].slice(0, 29).join("")}…` : name);

// Stripes, so that a clip does not show by its colour alone.
function hatching(pen) {
  const tile = Object.assign(document.createElement("canvas"), { width: 7, height: 7 }).getContext("2d");
  tile.fillStyle = CLIP + "22";
  tile.fillRect(0, 0, 7, 7);
  tile.fillStyle = CLIP;
  for (let at = 0; at < 7; ++at) tile.fillRect(at, 6 - at, 1, 1);
  return pen.createPattern(tile.canvas, "repeat");
}

class RigScene extends Scene {
  // Its outline is at least `least` pixels from its core.
  capsule(a, b, radius, { fill, stroke, width = 1, dash = [], least = 0 }) {
    const [[x, y], [u, v]] = [this.project(a), this.project(b)];
    const [rim, turn] = [Math.max(least, radius * this.scale), Math.atan2(v - y, u - x)];
    this.pen.beginPath();
    this.pen.arc(x, y, rim, turn + Math.PI / 2, turn - Math.PI / 2);
    this.pen.arc(u, v, rim, turn - Math.PI / 2, turn + Math.PI / 2);
    this.pen.closePath();
    if (fill) {
      this.pen.fillStyle = fill;
      this.pen.fill();
    }
    if (!stroke) return;
    Object.assign(this.pen, { strokeStyle: stroke, lineWidth: width });
    this.pen.setLineDash(dash);
    this.pen.stroke();
    this.pen.setLineDash([]);
  }

  segment(a, b, colour, width = 1, dash = []) {
    this.line([this.project(a), this.project(b)], colour, width, dash);
  }

  // A flat piece with the half sides `u` and `v`.
  face(centre, u, v, colour = SOLID, dash = []) {
    const corners = [[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]].map(([i, j]) => plus(plus(centre, u, i), v, j));
    this.line(corners.map((corner) => this.project(corner)), colour, 1, dash);
    this.pen.fillStyle = colour + "14";
    this.pen.fill();
  }

  // The piece that is nearest to the camera's centre, with ticks along its edges on the solid side.
  plane(collider, dash) {
    const { depth, out } = entry(collider, this.camera.centre);
    const centre = plus(this.camera.centre, out, depth);
    const across = unit(cross(out, [0, 0, 1]), [1, 0, 0]);
    const [u, v] = [across, cross(out, across)].map((side) => times(side, 0.8 * this.camera.radius));
    this.face(centre, u, v, SOLID, dash);
    for (const [side, along] of [[u, v], [v, u], [times(u, -1), v], [times(v, -1), u]]) {
      for (let step = -4; step <= 4; ++step) {
        const place = plus(plus(centre, side), along, step / 4);
        this.segment(place, plus(place, out, -7 / this.scale), SOLID);
      }
    }
  }

  // A side that is far longer than the picture, as a wall's may be, is cut to the piece nearest to the camera's centre.
  box({ start, axes, half_m }, colour, dash) {
    const most = 0.8 * this.camera.radius;
    let centre = start;
    const halves = axes.map((axis, index) => {
      const spare = half_m[index] - most;
      if (half_m[index] < Math.max(1, 3 * most)) return times(axis, half_m[index]);
      centre = plus(centre, axis, Math.max(-spare, Math.min(spare, dot(minus(this.camera.centre, start), axis))));
      return times(axis, most);
    });
    halves.forEach((half, index) => {
      const sides = [halves[(index + 1) % 3], halves[(index + 2) % 3]];
      for (const side of [1, -1]) this.face(plus(centre, half, side), ...sides, colour, dash);
    });
  }

  collider(collider, dash = []) {
    if (collider.shape === "plane") this.plane(collider, dash);
    else if (collider.shape === "box") this.box(collider, SOLID, dash);
    else {
      const look = collider.inside ? { dash: [7, 4], width: 1.5 } : { fill: SOLID + "22", dash };
      this.capsule(collider.start, collider.end, collider.radius_m, { ...look, stroke: SOLID, least: 1 });
    }
  }

  humanoid(bones, places, namesHands) {
    bones.forEach(({ name, parent }, index) => {
      if (parent >= 0) this.segment(places[parent], places[index], name.startsWith("left") ? "#8c8c8c" : "#444", 2);
      this.capsule(places[index], places[index], 0, { fill: "#444", least: 2 });
      if (!namesHands || (name !== "leftHand" && name !== "rightHand")) return;
      const [x, y] = this.project(places[index]);
      this.text(name[0].toUpperCase(), x + 5, y + 14, "#6b6b6b");
    });
  }

  // From the furthest to the nearest. Those of other chains than `focus`, if there is one, are faint.
  rods(motion, pose, clips, focus) {
    const toward = cross(this.right, this.up);
    const clipping = new Set(clips.map((clip) => clip.rod));
    const stripes = hatching(this.pen);
    const rods = motion.joints.flatMap(({ chain, rods }) =>
      rods.map((rod) => ({ rod, chain, near: dot(plus(pose.joints[rod.a], pose.joints[rod.b]), toward) })));
    for (const { rod, chain } of rods.sort((one, other) => one.near - other.near)) {
      const [a, b] = [pose.joints[rod.a], pose.joints[rod.b]];
      const colour = clipping.has(rod) ? CLIP : CHAIN;
      this.pen.globalAlpha = focus && chain !== focus ? 0.2 : 1;
      if (clipping.has(rod)) this.capsule(a, b, rod.radius, { fill: stripes, stroke: CLIP, width: 1.5, least: 3 });
      else if (!rod.isLink) this.capsule(a, b, rod.radius, { fill: CHAIN + "26", stroke: CHAIN + "aa" });
      this.segment(a, b, colour, rod.isLink ? 1 : 1.5, rod.isLink ? [2, 2] : []);
      if (!rod.isLink) this.capsule(b, b, 0, { fill: colour, least: 2 });
    }
    this.pen.globalAlpha = 1;
  }

  haloed(words, x, y, colour) {
    Object.assign(this.pen, { strokeStyle: "#fff", lineWidth: 4, lineJoin: "round" });
    this.pen.strokeText(words, x, y);
    this.text(words, x, y, colour);
  }

  // A bar as long as the clip is deep, or a cross where that would be too short to see. Returns the pixel of its middle.
  gauge(pose, clip) {
    const inner = deepestPlace(pose, clip);
    const [[x, y], [u, v]] = [inner, plus(inner, clip.out, clip.depth)].map((place) => this.project(place));
    const length = Math.hypot(u - x, v - y);
    const [i, j] = [6 * (y - v) / length, 6 * (u - x) / length];
    const strokes = length < 6
      ? [[[x - 4, y - 4], [x + 4, y + 4]], [[x - 4, y + 4], [x + 4, y - 4]]]
      : [[[x, y], [u, v]], [[x - i, y - j], [x + i, y + j]], [[u - i, v - j], [u + i, v + j]]];
    for (const [colour, width] of [["#fff", 4], ["#222", 2]]) strokes.forEach((each) => this.line(each, colour, width));
    return [(x + u) / 2, (y + v) / 2];
  }

  // The deepest few are named in a column at the right, where no name can cover a clip.
  marks(pose, clips) {
    const marks = clips.slice(0, MOST_GAUGES).map((clip) => ({ clip, pixel: this.gauge(pose, clip) }));
    const seen = marks.filter(({ pixel: [x, y] }) => x > 0 && y > 0 && x < this.width && y < this.height);
    seen.slice(0, MOST_CLIP_LABELS).sort((one, other) => one.pixel[1] - other.pixel[1]).forEach(({ clip, pixel }, row) => {
      const words = `✗ ${inMillimetres(clip.depth)}: ${shortened(clip.joint.chain.name)}`;
      const [x, y] = [this.width - 12 - this.pen.measureText(words).width, 24 + 20 * row];
      this.line([pixel, [x - 4, y - 4]], CLIP + "88");
      this.haloed(words, x, y, CLIP);
    });
  }

  ruler() {
    const decade = 10 ** Math.floor(Math.log10(120 / this.scale));
    const length = decade * ([5, 2].find((each) => each * decade * this.scale <= 120) ?? 1);
    const [right, y] = [this.width - 14, this.height - 14];
    const left = right - length * this.scale;
    this.line([[left, y - 4], [left, y], [right, y], [right, y - 4]], "#222");
    const words = length < 1 ? `${Number((1000 * length).toPrecision(1))} mm` : `${length} m`;
    this.haloed(words, right - this.pen.measureText(words).width, y - 8, "#222");
  }

  // A collider that the chain in `focus` clips is drawn again over it, which brings out the overlap.
  drawRig(motion, pose, clips, focus) {
    // Seen from its edge, the grid would pass for a plane.
    if (this.camera.pitch !== 0) this.grid(motion.bones.length || pose.vr ? 0 : undefined);
    pose.colliders.forEach((collider, index) => {
      this.pen.globalAlpha = focus && !focus.colliders.includes(index) ? 0.25 : 1;
      this.collider(collider);
    });
    this.pen.globalAlpha = focus ? 0.25 : 1;
    if (pose.vr) drawVrBody(this, motion.vr, pose.vr);
    this.pen.globalAlpha = 1;
    this.humanoid(motion.bones, pose.bones, !pose.vr?.bodies.some(({ role }) => role === "hand") || motion.vr.arms.length > 0);
    this.rods(motion, pose, clips, focus);
    const marked = clips.filter((clip) => !focus || clip.joint.chain === focus);
    if (focus) new Set(marked.map((clip) => clip.collider)).forEach((collider) => collider && this.collider(collider));
    if (pose.vr) labelVrBody(this, pose.vr);
    this.marks(pose, marked);
    this.compass();
    this.ruler();
  }
}

// Bars of the deepest clip in each span of time, a triangle over the worst moment of each chain, and a cursor.
function drawTimeline(canvas, motion, chains, frame) {
  const strip = new Scene(canvas, { centre: [0, 0, 0], radius: 1, yaw: 0, pitch: 0 });
  const { pen, width, height } = strip;
  const across = (time_s) => (width - 1) * time_s / (motion.time(motion.frames - 1) || 1);
  const deepest = greatest(chains.map((index) => motion.chains[index].worst_m));
  const up = (depth_m) => (height - 26) * depth_m / deepest;
  const wide = Math.max(1.5, width / motion.timeline.spans);
  pen.fillStyle = CLIP;
  for (let span = 0; span < motion.timeline.spans; ++span) {
    const depth = greatest(chains.map((chain) => motion.spanDepth(chain, span)));
    const tall = Math.max(3, up(depth));
    if (motion.isClip(depth)) pen.fillRect(across(motion.spanTime(span)) - wide / 2, height - tall, wide, tall);
  }
  for (const chain of chains.map((index) => motion.chains[index])) {
    if (chain.worst_m <= motion.least_clip_m) continue;
    const [x, y] = [across(motion.time(chain.worst_frame)), height - up(chain.worst_m) - 1];
    strip.line([[x, y], [x - 4, y - 7], [x + 4, y - 7], [x, y]], "#222");
    pen.fillStyle = "#222";
    pen.fill();
  }
  const whose = chains.length === 1 ? shortened(motion.chains[chains[0]].name) : "All chains";
  const extent = deepest > motion.least_clip_m ? `clipping of up to ${inMillimetres(deepest)}` : "no clipping";
  strip.text(`${whose}: ${extent}`, 6, 14, "#5c5c5c");
  strip.line([[across(motion.time(frame)) + 0.5, 0], [across(motion.time(frame)) + 0.5, height]], CHAIN, 1.5);
}
