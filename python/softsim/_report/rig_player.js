// Ties the controls of the chains' playback to its scene and its timeline.

const MOST_CLIP_ROWS = 6;

class RigPlayer extends Transport {
  constructor(motion) {
    super("rig-");
    this.motion = motion;
    this.spot = null; // The clip that the camera is close to.
    this.measure();
    this.overview();

    const seek = (event) => this.seekAcross(event.offsetX / (this.element("timeline").clientWidth - 1));
    onDrag(this.element("timeline"), seek);
    this.element("timeline").addEventListener("pointerdown", seek);
    this.element("follow").addEventListener("input", () => this.follow(this.element("follow").value));
    this.element("worst").addEventListener("click", () => this.goToWorst(this.focus ?? this.deepest));
    this.element("reset").addEventListener("click", () => this.overview());
    for (const [id, step] of [["back", -1], ["next", 1]]) {
      this.element(id).addEventListener("click", () => this.seek(this.frame + step));
    }
    for (const button of document.querySelectorAll("button[data-chain]")) {
      button.hidden = false;
      button.addEventListener("click", () => {
        this.goToWorst(motion.chains[button.dataset.chain]);
        this.element("player").scrollIntoView({ block: "nearest" });
        this.element("view").focus({ preventScroll: true });
      });
    }
    this.seek(0);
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
    return hips >= 0 ? pose.bones[hips] : mean(this.motion.chains.map((chain) => pose.joints[chain.first]));
  }

  // The room that the rig takes up about its middle, that of its whole travel, and that of each chain.
  measure() {
    const { motion } = this;
    const poses = Array.from({ length: 60 }, (_, index) => motion.pose(Math.round(index / 59 * (this.frames - 1))));
    const thickest = greatest(motion.chains.flatMap((chain) => chain.radius_m));
    const placesOf = (pose) => [...pose.joints, ...pose.bones];
    const around = poses.flatMap((pose) => {
      const middle = this.middle(pose);
      return placesOf(pose).map((place) => minus(place, middle));
    });
    const { centre } = bounds(around);
    // The picture is wider than it is tall.
    const reaches = around.map((place) => minus(place, centre));
    const radius = greatest(reaches.map(([x, y, z]) => Math.max(Math.abs(y), 0.7 * Math.hypot(x, z))));
    this.body = { centre, radius: (motion.bones.length ? 1.1 : 1.6) * radius + thickest + 0.01 };
    this.whole = bounds(poses.flatMap(placesOf));
    this.whole.radius = Math.max(this.whole.radius, this.body.radius);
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

  // From in front of a humanoid, and a little to its left.
  overview() {
    const { bones } = this.motion.pose(this.frame);
    const [left, right] = ["leftUpperLeg", "rightUpperLeg"].map((name) =>
      bones[this.motion.bones.findIndex((bone) => bone.name === name)]);
    const front = left && right ? cross(minus(left, right), [0, 1, 0]) : [0, 0, 1];
    [this.yaw, this.pitch] = [Math.atan2(front[0], front[2]) + 0.6, 0.2];
    this.follow("all");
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
    const [time_s, slack_s] = [share * end_s, 3 * end_s / this.element("timeline").clientWidth];
    const { motion, focus } = this;
    const depthAt = (frame) => {
      const { depths } = motion.pose(frame);
      const depth = greatest(focus ? depths.slice(focus.first, focus.first + focus.joints.length) : depths);
      return motion.isClip(depth) && frame > 0 ? depth : 0;
    };
    let best = this.frameAt(time_s);
    if (best + 1 < this.frames && this.timeOf(best + 1) - time_s < time_s - this.timeOf(best)) ++best;
    let deepest = depthAt(best);
    for (let frame = this.frameAt(time_s - slack_s) + 1, last = this.frameAt(time_s + slack_s); frame <= last; ++frame) {
      const depth = depthAt(frame);
      if (depth > deepest) [best, deepest] = [frame, depth];
    }
    this.seek(best);
  }

  camera(pose) {
    const { focus, spot, yaw, pitch } = this;
    let target = { centre: plus(this.middle(pose), this.body.centre), radius: this.body.radius };
    if (spot) target = { centre: deepestPlace(pose, spot), radius: Math.max(2.5 * spot.rod.radius, 4 * spot.depth, 0.02) };
    else if (focus) target = { centre: mean(this.jointsOf(focus, pose)), radius: focus.room };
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
    const chains = focus ? [motion.chains.indexOf(focus)] : [...motion.chains.keys()];
    drawTimeline(this.element("timeline"), motion, chains, frame);
    this.element("clock").textContent = `${motion.time(frame).toFixed(3)} s, tick ${motion.tick(frame)}`;
    this.list(clips.filter((clip) => !focus || clip.joint.chain === focus));
  }
}

RigMotion.load(JSON.parse(document.getElementById("rig-motion").textContent)).then((motion) => new RigPlayer(motion));
