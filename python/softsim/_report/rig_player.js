// Ties the controls of the playback of chains and a VR body to its scene and its timelines.

const MOST_CLIP_ROWS = 6;
const NEAR_M = 2;

class RigPlayer extends Transport {
  constructor(motion) {
    super("rig-");
    this.motion = motion;
    this.spot = null; // The clip that the camera is close to.
    this.panel = motion.vr && new VrPanel(this);
    this.measure();
    this.overview();

    const seek = (event) => this.seekAcross(event.offsetX / (this.element("timeline").clientWidth - 1));
    onDrag(this.element("timeline"), seek);
    this.element("timeline").addEventListener("pointerdown", seek);
    this.element("follow").addEventListener("input", () => this.follow(this.element("follow").value));
    this.element("worst").addEventListener("click", () => this.goToWorstOfAll());
    this.element("reset").addEventListener("click", () => this.overview());
    for (const [id, step] of [["back", -1], ["next", 1]]) {
      this.element(id).addEventListener("click", () => this.seek(this.frame + step));
    }
    for (const button of document.querySelectorAll("button[data-chain]")) {
      this.onShow(button, () => this.goToWorst(motion.chains[button.dataset.chain]));
    }
    this.seek(0);
  }

  // For a button in a table above the picture.
  onShow(button, go) {
    button.hidden = false;
    button.addEventListener("click", () => {
      go();
      this.element("player").scrollIntoView({ block: "nearest" });
      this.element("view").focus({ preventScroll: true });
    });
  }

  get frames() {
    return this.motion.frames;
  }

  timeOf(frame) {
    return this.motion.time(frame);
  }

  // The chain that the camera follows, if it follows one.
  get focus() {
    return this.motion.chains[this.element("follow").value];
  }

  get deepest() {
    return this.motion.chains.reduce((worst, chain) => (chain.worst_m > worst.worst_m ? chain : worst));
  }

  jointsOf(chain, pose) {
    return pose.joints.slice(chain.first, chain.first + chain.joints.length);
  }

  // A point that travels with the rig, and that a waving arm or a swinging chain does not shake.
  middle(pose) {
    const hips = this.motion.bones.findIndex((bone) => bone.name === "hips");
    if (hips >= 0) return pose.bones[hips];
    if (!pose.vr) return mean(this.motion.chains.map((chain) => pose.joints[chain.first]));
    const steered = pose.vr.bodies.filter((body) => "ghost_m" in body);
    const torso = steered.find(({ role }) => role === "torso");
    return (torso ?? pose.vr.head)?.place ?? mean((steered.length ? steered : pose.vr.bodies).map(({ place }) => place));
  }

  // What the picture should hold. Props and pads that are further than `reach` from the middle are left out.
  placesOf(pose, reach) {
    if (!pose.vr) return [...pose.joints, ...pose.bones];
    const { head, bodies } = pose.vr;
    const middle = this.middle(pose);
    const near = bodies.filter((body) => "ghost_m" in body || Math.hypot(...minus(body.place, middle)) < reach);
    const solids = near.flatMap((body) => (body.target ? [body, body.target] : [body]));
    const crown = head ? [plus(head.place, [0, HEAD_RADIUS_M, 0])] : [];
    return [middle, ...pose.joints, ...pose.bones, ...crown, ...solids.flatMap(extentOf)];
  }

  // The room that the rig takes up about its middle, that of its whole travel, and that of each chain.
  measure() {
    const { motion } = this;
    const poses = Array.from({ length: 60 }, (_, index) => motion.pose(Math.round(index / 59 * (this.frames - 1))));
    const thickest = greatest(motion.chains.flatMap((chain) => chain.radius_m));
    const around = poses.flatMap((pose) => {
      const middle = this.middle(pose);
      return this.placesOf(pose, NEAR_M).map((place) => minus(place, middle));
    });
    const { centre } = bounds(around);
    // The picture is wider than it is tall.
    const reaches = around.map((place) => minus(place, centre));
    const radius = greatest(reaches.map(([x, y, z]) => Math.max(Math.abs(y), 0.7 * Math.hypot(x, z))));
    this.body = { centre, radius: (motion.bones.length || poses[0].vr?.head ? 1.1 : 1.6) * radius + thickest + 0.01 };
    this.whole = bounds(poses.flatMap((pose) => this.placesOf(pose, Infinity)));
    this.whole.radius = Math.max((motion.vr ? 1.2 : 1) * this.whole.radius, this.body.radius);
    for (const chain of motion.chains) {
      const reach = greatest(poses.map((pose) => bounds(this.jointsOf(chain, pose)).radius));
      chain.room = 1.6 * (reach + greatest(chain.radius_m)) + 0.005;
    }
  }

  follow(value) {
    this.element("follow").value = value;
    this.element("zoom").value = 0;
    this.spot = null;
    this.show();
  }

  // From in front of a humanoid or a player, and a little to its left. A VR body with no head is seen from a fixed place.
  overview() {
    const { bones, vr } = this.motion.pose(this.frame);
    const [left, right] = ["leftUpperLeg", "rightUpperLeg"].map((name) =>
      bones[this.motion.bones.findIndex((bone) => bone.name === name)]);
    const front = left && right ? cross(minus(left, right), [0, 1, 0]) : times(vr?.head?.axes[2] ?? [0, 0, -1], -1);
    [this.yaw, this.pitch] = [Math.atan2(front[0], front[2]) + 0.6, 0.2];
    this.follow(vr && !vr.head && !bones.length ? "fixed" : "all");
  }

  // That of what the camera follows. Otherwise the deepest clip, or with none, the VR body's.
  goToWorstOfAll() {
    const { panel, motion } = this;
    const isOfChains = this.focus || motion.chains.some((chain) => chain.worst_m > motion.least_clip_m);
    if (panel && (panel.focus || !isOfChains)) panel.goTo(panel.focus ?? panel.worst);
    else this.goToWorst(this.focus ?? this.deepest);
  }

  // Close to its deepest clip, and looking along the collider's surface, where the overlap has its true size.
  goToWorst(chain) {
    this.follow(this.motion.chains.indexOf(chain));
    this.spot = this.motion.clips(this.motion.pose(chain.worst_frame)).find((clip) => clip.joint.chain === chain);
    if (this.spot) {
      const yaw = Math.atan2(-this.spot.out[2], this.spot.out[0]);
      [this.yaw, this.pitch] = [Math.cos(yaw - this.yaw) < 0 ? yaw + Math.PI : yaw, 0];
    }
    this.seek(chain.worst_frame);
  }

  // To the frame nearest that share of the run, or to the deepest clip within three pixels of it.
  seekAcross(share) {
    const end_s = this.timeOf(this.frames - 1);
    const { motion, focus } = this;
    this.seekNear(share * end_s, 3 * end_s / this.element("timeline").clientWidth, (frame) => {
      const { depths } = motion.pose(frame);
      const depth = greatest(focus ? depths.slice(focus.first, focus.first + focus.joints.length) : depths);
      return motion.isClip(depth) && frame > 0 ? depth : 0;
    });
  }

  // To the nearest frame, unless another within `slack_s` has a greater `worthOf`.
  seekNear(time_s, slack_s, worthOf) {
    let best = this.frameAt(time_s);
    if (best + 1 < this.frames && this.timeOf(best + 1) - time_s < time_s - this.timeOf(best)) ++best;
    let most = worthOf(best);
    for (let frame = this.frameAt(time_s - slack_s) + 1, last = this.frameAt(time_s + slack_s); frame <= last; ++frame) {
      const worth = worthOf(frame);
      if (worth > most) [best, most] = [frame, worth];
    }
    this.seek(best);
  }

  camera(pose) {
    const { focus, spot, yaw, pitch } = this;
    let target = { centre: plus(this.middle(pose), this.body.centre), radius: this.body.radius };
    if (spot) target = { centre: deepestPlace(pose, spot), radius: Math.max(2.5 * spot.rod.radius, 4 * spot.depth, 0.02) };
    else if (focus) target = { centre: mean(this.jointsOf(focus, pose)), radius: focus.room };
    else if (this.panel?.focus) target = this.panel.room(pose.vr);
    else if (this.element("follow").value === "fixed") target = this.whole;
    return { centre: target.centre, radius: target.radius / 2 ** this.element("zoom").value, yaw, pitch };
  }

  list(clips) {
    const tick = this.motion.tick(this.frame);
    const more = clips.length > MOST_CLIP_ROWS ? ` The ${MOST_CLIP_ROWS} deepest are listed.` : "";
    const count = clips.length === 1 ? "One bone clips" : `${clips.length || "No"} bones clip`;
    const seated = tick === 0 && clips.length ? " The solver has not yet acted, so the findings leave this tick out." : "";
    this.element("status").textContent = `${count}${this.focus ? " in this chain" : ""} at this tick.${more}${seated}`;
    const rows = clips.slice(0, MOST_CLIP_ROWS).map(({ joint, rod, share, collider, depth }) => {
      const row = document.createElement("tr");
      const part = rod.isLink ? "link" : share === 1 ? "tail" : "shaft";
      for (const text of [joint.chain.name, joint.name, part, collider?.name ?? "", (1000 * depth).toFixed(2)]) {
        Object.assign(row.insertCell(), { textContent: text, className: row.cells.length < 5 ? "name" : "number" });
      }
      return row;
    });
    this.element("readout").replaceChildren(...rows);
  }

  show() {
    const { motion, frame, focus } = this;
    const pose = motion.pose(frame);
    const clips = motion.clips(pose);
    new RigScene(this.element("view"), this.camera(pose)).drawRig(motion, pose, clips, focus);
    this.element("clock").textContent = `${motion.time(frame).toFixed(3)} s, tick ${motion.tick(frame)}`;
    this.panel?.show(pose.vr);
    if (!motion.chains.length) return;
    const chains = focus ? [motion.chains.indexOf(focus)] : [...motion.chains.keys()];
    drawTimeline(this.element("timeline"), motion, chains, frame);
    this.list(clips.filter((clip) => !focus || clip.joint.chain === focus));
  }
}

RigMotion.load(JSON.parse(document.getElementById("rig-motion").textContent)).then((motion) => new RigPlayer(motion));
