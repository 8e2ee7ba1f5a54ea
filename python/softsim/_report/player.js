// Unpacks the clips that playback.py packs, and ties the controls to the scene. Every frame is a stored tick: nothing
// is interpolated.

const element = (id) => document.getElementById(id);
const motion = JSON.parse(element("motion").textContent);

async function unpack(packed, frames) {
  const bytes = Uint8Array.from(atob(packed), (each) => each.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const values = new Float64Array(6 * motion.points.length * frames);
  for (let index = 0; index < values.length; ++index) {
    // Arithmetic, since bitwise operators keep only 32 bits.
    let folded = 0;
    for (let at = planes.length - values.length + index; at >= 0; at -= values.length) folded = 256 * folded + planes[at];
    const step = folded % 2 ? -(folded + 1) / 2 : folded / 2;
    values[index] = step + (index % frames ? values[index - 1] : 0);
  }
  return values;
}

// The middle of the box around some places, and half its diagonal.
function bounds(places) {
  const [least, most] = [[...places[0]], [...places[0]]];
  for (const place of places) {
    place.forEach((value, axis) => {
      least[axis] = Math.min(least[axis], value);
      most[axis] = Math.max(most[axis], value);
    });
  }
  const diagonal = plus(most, least, -1);
  return { centre: plus(least, diagonal, 0.5), radius: Math.hypot(...diagonal) / 2 };
}

async function load(stored) {
  const values = await unpack(stored.packed, stored.frames);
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

class Player {
  constructor(clips) {
    this.clips = clips;
    this.yaw = 0.6;
    this.pitch = 0.3;
    this.playing = null;
    this.peak_m = Math.max(...motion.points.map((point) => point.peak_m));
    this.margin_m = Math.max(0.25, 0.5 * clips[0].spread, 1.5 * this.peak_m);
    const fitting = [...element("magnify").options].filter((each) => each.value * this.peak_m <= this.margin_m / 1.4);
    element("magnify").value = this.peak_m > 0 ? fitting.at(-1).value : "1";
    [...element("readout").rows].forEach((row, index) => (row.cells[0].style.color = COLOURS[index % COLOURS.length]));
    this.listen();
    this.rewind();
  }

  get clip() {
    return this.clips[element("clip").value];
  }

  listen() {
    const view = element("view");
    for (const id of ["magnify", "follow", "zoom"]) element(id).addEventListener("input", () => this.show());
    element("clip").addEventListener("input", () => this.rewind());
    element("play").addEventListener("click", () => (this.playing ? this.pause() : this.play()));
    element("frame").addEventListener("input", () => {
      this.pause();
      this.show();
    });
    view.addEventListener("pointerdown", (down) => {
      let last = down;
      view.setPointerCapture(down.pointerId);
      view.onpointermove = (event) => {
        this.orbit(event.clientX - last.clientX, event.clientY - last.clientY);
        last = event;
      };
    });
    view.addEventListener("lostpointercapture", () => (view.onpointermove = null));
    view.addEventListener("keydown", (event) => {
      const turn = { ArrowLeft: [-10, 0], ArrowRight: [10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] }[event.key];
      if (!turn) return;
      event.preventDefault();
      this.orbit(...turn);
    });
    window.addEventListener("resize", () => this.show());
  }

  orbit(across, down) {
    this.yaw -= across / 100;
    this.pitch = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.pitch + down / 100));
    this.show();
  }

  rewind() {
    this.pause();
    element("frame").max = this.clip.frames - 1;
    element("frame").value = 0;
    this.show();
  }

  pause() {
    cancelAnimationFrame(this.playing);
    this.playing = null;
    element("play").textContent = "Play";
  }

  play() {
    const last = this.clip.frames - 1;
    let frame = element("frame").valueAsNumber === last ? 0 : element("frame").valueAsNumber;
    let before = null;
    const advance = (now) => {
      frame += (now - (before ?? now)) / 1000 * element("speed").value / this.clip.frame_s;
      before = now;
      element("frame").value = Math.min(last, Math.floor(frame));
      this.show();
      if (frame >= last) this.pause();
      else this.playing = requestAnimationFrame(advance);
    };
    element("play").textContent = "Pause";
    this.playing = requestAnimationFrame(advance);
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
    const clip = this.clip;
    const frame = element("frame").valueAsNumber;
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

Promise.all(motion.clips.map(load)).then((clips) => {
  element("unplayable").hidden = true;
  element("player").hidden = false;
  new Player(clips);
});
