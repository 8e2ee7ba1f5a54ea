// Draws one frame of a clip on a 2-D canvas. The projection is parallel, so one scale holds at every depth and a
// clamp's sphere is a circle. Lengths are in metres, with +Y up.
"use strict";

const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const TRAIL_S = 0.4;
const MOST_LABELS = 12;

const plus = (a, b, times = 1) => a.map((value, axis) => value + times * b[axis]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

class Scene {
  // `camera` has a `centre`, the `radius` that fits the canvas, and a `yaw` and a `pitch` in radians.
  constructor(canvas, camera) {
    const ratio = window.devicePixelRatio;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    const size = [Math.round(this.width * ratio), Math.round(this.height * ratio)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    this.pen = canvas.getContext("2d");
    this.pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.pen.clearRect(0, 0, this.width, this.height);
    this.pen.font = "13px system-ui, sans-serif";

    const { yaw, pitch } = camera;
    this.camera = camera;
    this.scale = Math.min(this.width, this.height) / (2 * camera.radius);
    this.right = [Math.cos(yaw), 0, -Math.sin(yaw)];
    this.up = [-Math.sin(yaw) * Math.sin(pitch), Math.cos(pitch), -Math.cos(yaw) * Math.sin(pitch)];
  }

  project(place) {
    const from = plus(place, this.camera.centre, -1);
    return [this.width / 2 + this.scale * dot(from, this.right), this.height / 2 - this.scale * dot(from, this.up)];
  }

  line(pixels, colour, width = 1, dash = []) {
    this.pen.beginPath();
    for (const [x, y] of pixels) this.pen.lineTo(x, y);
    this.pen.strokeStyle = colour;
    this.pen.lineWidth = width;
    this.pen.setLineDash(dash);
    this.pen.stroke();
    this.pen.setLineDash([]);
  }

  text(words, x, y, colour = "#222") {
    this.pen.fillStyle = colour;
    this.pen.fillText(words, x, y);
  }

  // A level grid, by default a little under the camera's centre. Its lines are fixed in the world, so they show travel.
  // Returns their gap.
  grid(level = this.camera.centre[1] - 0.7 * this.camera.radius) {
    const { centre, radius } = this.camera;
    const decade = 10 ** Math.floor(Math.log10(radius / 3));
    const gap = decade * ([5, 2].find((each) => each * decade <= radius / 3) ?? 1);
    const reach = 1.2 * radius;
    for (const [along, across] of [[0, 2], [2, 0]]) {
      const first = Math.ceil((centre[across] - reach) / gap) * gap;
      for (let index = 0; index <= 2 * reach / gap; ++index) {
        const at = first + index * gap;
        const half = Math.sqrt(Math.max(0, reach ** 2 - (at - centre[across]) ** 2));
        const ends = [-half, half].map((shift) => {
          const place = [0, level, 0];
          [place[along], place[across]] = [centre[along] + shift, at];
          return this.project(place);
        });
        this.line(ends, "#e2e2e2");
      }
    }
    return gap;
  }

  compass() {
    const [x, y] = [48, this.height - 44];
    ["x", "y", "z"].forEach((name, axis) => {
      const tip = (length) => [x + length * this.right[axis], y - length * this.up[axis]];
      this.line([[x, y], tip(26)], "#6b6b6b");
      this.text(name, tip(35)[0] - 3, tip(35)[1] + 4, "#6b6b6b");
    });
  }

  // Its trail, clamp, anchor and dot. Returns the dot's pixel.
  point(clip, index, frame, magnify, clamp_m) {
    const colour = COLOURS[index % COLOURS.length];
    const pixel = (at) => this.project(plus(clip.anchor(index, at), clip.offset(index, at), magnify));
    const trail = [];
    const frames = Math.min(frame, Math.floor(TRAIL_S / clip.frame_s), 200);
    for (let at = frame - frames; at <= frame; ++at) trail.push(pixel(at));
    this.line(trail, colour + "55", 1.5);

    const [x, y] = this.project(clip.anchor(index, frame));
    const rim = clamp_m * magnify * this.scale;
    if (rim < this.width) {
      this.pen.beginPath();
      this.pen.arc(x, y, rim, 0, 2 * Math.PI);
      this.pen.setLineDash([3, 4]);
      this.pen.lineWidth = 1;
      this.pen.stroke();
      this.pen.setLineDash([]);
    }
    this.line([[x - 4, y], [x + 4, y]], "#222");
    this.line([[x, y - 4], [x, y + 4]], "#222");
    this.line([[x, y], pixel(frame)], colour, 1.5);
    this.pen.beginPath();
    this.pen.arc(...pixel(frame), 4.5, 0, 2 * Math.PI);
    this.pen.fillStyle = colour;
    this.pen.fill();
    return pixel(frame);
  }

  draw(clip, points, frame, magnify) {
    const gap = this.grid();
    const dots = points.map((point, index) => this.point(clip, index, frame, magnify, point.clamp_m));
    const taken = [];
    dots.forEach(([x, y], index) => {
      // A name that would cover another is left to the table, whose names have the same colours.
      if (taken.length >= MOST_LABELS || taken.some(([u, v]) => Math.abs(u - x) < 70 && Math.abs(v - y) < 13)) return;
      taken.push([x, y]);
      this.text([...points[index].name].slice(0, 24).join(""), x + 9, y + 4, COLOURS[index % COLOURS.length]);
    });
    this.compass();
    this.text(`Grid lines are ${Number(gap.toPrecision(1))} m apart`, 12, 40, "#6b6b6b");
    this.pen.font = "bold 13px system-ui, sans-serif";
    this.text(magnify === 1 ? "Offsets at true size" : `Offsets and clamps magnified ×${magnify}`, 12, 22);
  }
}
