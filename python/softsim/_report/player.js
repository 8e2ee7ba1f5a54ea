// Unpacks the clips of points that playback.py packs, and ties their controls to the scene.

const element = (id) => document.getElementById(id);
const motion = JSON.parse(element("motion").textContent);

async function load(stored) {
  const values = await unpack(stored.packed, 6 * motion.points.length, stored.frames);
  const read = (series, frame) => [0, 1, 2].map((axis) => values[(series + axis) * stored.frames + frame] * motion.step_m);
  const clip = {
    ...stored,
    frame_s: stored.step_ticks / motion.rate_hz,
    anchor: (point, frame) => read(6 * point, frame),
    offset: (point, frame) => read(6 * point + 3, frame),
    anchors: (frame) => motion.points.map((_, point) => clip.anchor(point, frame)),
  };
  const samples = Array.from({ length: 500 }, (_, index) => clip.anchors(Math.round(index / 499 * (clip.frames - 1))));
  clip.whole = bounds(samples.flat());
  clip.spread = Math.max(...samples.map((anchors) => bounds(anchors).radius));
  return clip;
}

class Player extends Transport {
  constructor(clips) {
    super("");
    this.clips = clips;
    this.peak_m = Math.max(...motion.points.map((point) => point.peak_m));
    this.margin_m = Math.max(0.25, 0.5 * clips[0].spread, 1.5 * this.peak_m);
    const fitting = [...element("magnify").options].filter((each) => each.value * this.peak_m <= this.margin_m / 1.4);
    element("magnify").value = this.peak_m > 0 ? fitting.at(-1).value : "1";
    [...element("readout").rows].forEach((row, index) => (row.cells[0].style.color = COLOURS[index % COLOURS.length]));
    for (const id of ["magnify", "follow"]) element(id).addEventListener("input", () => this.show());
    element("clip").addEventListener("input", () => this.seek(0));
    this.seek(0);
  }

  get clip() {
    return this.clips[element("clip").value];
  }

  get frames() {
    return this.clip.frames;
  }

  timeOf(frame) {
    return frame * this.clip.frame_s;
  }

  camera(frame) {
    const { clip, yaw, pitch } = this;
    const follow = element("follow").value;
    let target = clip.whole;
    if (follow === "all") target = { centre: bounds(clip.anchors(frame)).centre, radius: clip.spread };
    else if (follow !== "fixed") target = { centre: clip.anchor(Number(follow), frame), radius: 0 };
    return { centre: target.centre, radius: (target.radius + this.margin_m) / 2 ** element("zoom").value, yaw, pitch };
  }

  show() {
    const { clip, frame } = this;
    const tick = clip.first_tick + frame * clip.step_ticks;
    new Scene(element("view"), this.camera(frame)).draw(clip, motion.points, frame, Number(element("magnify").value));
    element("clock").textContent = `${(tick / motion.rate_hz).toFixed(3)} s, tick ${tick}`;
    [...element("readout").rows].forEach((row, point) => {
      const offset = clip.offset(point, frame);
      const figures = [
        ...plus(clip.anchor(point, frame), offset).map((metres) => metres.toFixed(5)),
        ...[...offset, Math.hypot(...offset)].map((metres) => (1000 * metres).toFixed(2)),
      ];
      figures.forEach((figure, column) => (row.cells[column + 1].textContent = figure));
    });
  }
}

Promise.all(motion.clips.map(load)).then((clips) => new Player(clips));
