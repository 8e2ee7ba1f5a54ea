// The part of the rig's player that is about a VR body: its timeline, its table and its buttons.

const MOST_BODY_ROWS = 8;
const MOST_EVENTS_TOLD = 3;

class VrPanel {
  constructor(player) {
    this.player = player;
    this.vr = player.motion.vr;
    const timeline = player.element("lag");
    const seek = (event) => this.seekAcross(event.offsetX / (timeline.clientWidth - 1), 3 / timeline.clientWidth);
    onDrag(timeline, seek);
    timeline.addEventListener("pointerdown", seek);
    for (const button of document.querySelectorAll("button[data-body]")) {
      player.onShow(button, () => this.goTo(this.vr.bodies[button.dataset.body], Number(button.dataset.frame)));
    }
  }

  // The body that the camera follows, if it follows one.
  get focus() {
    return this.vr.bodies[/^body (\d+)$/.exec(this.player.element("follow").value)?.[1]];
  }

  // The one that lags most, or else the first that is hit.
  get worst() {
    const { steered, bodies } = this.vr;
    if (!steered.length) return bodies.find((body) => body.worst_frame) ?? bodies[0];
    return steered.reduce((worst, body) => (body.peak_lag_m > worst.peak_lag_m ? body : worst));
  }

  goTo(body, frame = body.worst_frame) {
    this.player.follow(`body ${this.vr.bodies.indexOf(body)}`);
    this.player.seek(frame);
  }

  // What the camera needs to hold the body that it follows, with its target.
  room(pose) {
    const body = pose.bodies[this.vr.bodies.indexOf(this.focus)];
    const { centre, radius } = bounds([...extentOf(body), ...extentOf(body.target ?? body)]);
    return { centre, radius: Math.max(0.6, radius) };
  }

  // To the frame nearest that share of the run, or to the greatest lag within `slack` of it.
  seekAcross(share, slack) {
    const indices = this.vr.lagging(this.focus).map((body) => this.vr.bodies.indexOf(body));
    this.player.seekNear(share * this.vr.duration_s, slack * this.vr.duration_s, (frame) => {
      const { bodies } = this.vr.pose(frame);
      return greatest(indices.map((index) => bodies[index].lag));
    });
  }

  // The events since the frame before, which may be several ticks ago.
  tell() {
    const { motion, frame } = this.player;
    const [from, to] = [motion.tick(Math.max(0, frame - 1)), motion.tick(frame)];
    const events = this.vr.eventsOf(this.focus).filter(({ tick }) => tick > from && tick <= to);
    const told = events.slice(0, MOST_EVENTS_TOLD).map(({ tick, kind, part, other }) =>
      `Tick ${tick}: ${[shortened(part), this.vr.deeds[kind], shortened(other)].join(" ").trim()}.`);
    if (events.length > told.length) told.push(`And ${events.length - told.length} more.`);
    this.player.element("events").textContent = told.join(" ");
  }

  list(bodies) {
    const rank = (body) => ("ghost_m" in body ? 0 : body.name === this.focus?.name ? 1 : 2);
    const rows = [...bodies].sort((one, other) => rank(one) - rank(other)).slice(0, MOST_BODY_ROWS).map((body) => {
      const state = [body.isGhost && "ghost", body.isAtBudget && "at its budget", body.holds && `holds ${body.holds.name}`];
      const figures = [body.target && 1000 * body.lag, body.force, body.contact].map((value) => value?.toFixed(1) ?? "-");
      const row = document.createElement("tr");
      Object.assign(row.insertCell(), { textContent: body.name, className: "name" });
      for (const textContent of figures) Object.assign(row.insertCell(), { textContent, className: "number" });
      Object.assign(row.insertCell(), { textContent: state.filter(Boolean).join(", "), className: "name", colSpan: 3 });
      return row;
    });
    this.player.element("bodies").replaceChildren(...rows);
  }

  show(pose) {
    const { player } = this;
    drawVrTimeline(player.element("lag"), this.vr, this.focus, player.timeOf(player.frame));
    this.tell();
    this.list(pose.bodies);
  }
}
