// What the two players share: unpacking, the controls for time, and orbiting. Every frame is a stored tick: nothing is
// interpolated.

// Undoes `pack` in playback.py. Returns each series in turn.
async function unpack(packed, series, frames) {
  const bytes = Uint8Array.from(atob(packed), (each) => each.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const values = new Float64Array(series * frames);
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

// Calls `move` with each event of a drag and the one before it.
function onDrag(canvas, move) {
  canvas.addEventListener("pointerdown", (down) => {
    let last = down;
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = (event) => {
      move(event, last);
      last = event;
    };
  });
  canvas.addEventListener("lostpointercapture", () => (canvas.onpointermove = null));
}

// A player gives it `frames`, `timeOf(frame)` in seconds, and `show()`. The ids of its elements start with `prefix`.
class Transport {
  constructor(prefix) {
    this.element = (id) => document.getElementById(prefix + id);
    this.yaw = 0.6;
    this.pitch = 0.3;
    this.playing = null;
    this.element("unplayable").hidden = true;
    this.element("player").hidden = false;

    const view = this.element("view");
    this.element("zoom").addEventListener("input", () => this.show());
    this.element("play").addEventListener("click", () => (this.playing ? this.pause() : this.play()));
    this.element("frame").addEventListener("input", () => this.seek(this.frame));
    onDrag(view, (event, last) => this.orbit(event.clientX - last.clientX, event.clientY - last.clientY));
    view.addEventListener("keydown", (event) => {
      const turn = { ArrowLeft: [-10, 0], ArrowRight: [10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] }[event.key];
      if (!turn) return;
      event.preventDefault();
      this.orbit(...turn);
    });
    window.addEventListener("resize", () => this.show());
  }

  get frame() {
    return this.element("frame").valueAsNumber;
  }

  // The last one that is no later than that.
  frameAt(time_s) {
    let [low, high] = [0, this.frames - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.timeOf(middle) <= time_s) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  orbit(across, down) {
    this.yaw -= across / 100;
    this.pitch = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.pitch + down / 100));
    this.show();
  }

  seek(frame) {
    this.pause();
    this.element("frame").max = this.frames - 1;
    this.element("frame").value = frame;
    this.show();
  }

  pause() {
    cancelAnimationFrame(this.playing);
    this.playing = null;
    this.element("play").textContent = "Play";
  }

  play() {
    const last = this.frames - 1;
    let time_s = this.timeOf(this.frame === last ? 0 : this.frame);
    let before = null;
    const advance = (now) => {
      time_s += (now - (before ?? now)) / 1000 * this.element("speed").value;
      before = now;
      this.element("frame").value = this.frameAt(time_s);
      this.show();
      if (this.frame === last) this.pause();
      else this.playing = requestAnimationFrame(advance);
    };
    this.element("play").textContent = "Pause";
    this.playing = requestAnimationFrame(advance);
  }
}
