// Draws one pose of a VR body into a RigScene, and its timeline.

const ROLE_COLOURS = { hand: "#8a4f9e", torso: "#777777", prop: "#b07a00", pad: "#2f8fc0" };
const HEAD_RADIUS_M = 0.09;
const MOST_BODY_LABELS = 12;
// By how an event's kind starts: its sign on the timeline, and its colour. Later ones are drawn over earlier ones.
const EVENT_SIGNS = [
  ["contact_begin", "|", "#6b6b6b"], ["grab", "▲", "#00795a"], ["release", "▼", "#00795a"],
  ["miss", "○", "#8a6100"], ["break_", "✗", CLIP], ["snap", "★", "#222"],
];

function drawSolid(scene, solid, look) {
  if (solid.shape === "box") scene.box(solid, look.stroke, look.dash);
  else scene.capsule(solid.start, solid.end, solid.radius_m, { ...look, least: 2 });
}

// A ball with a visor on the side that it looks to, which is its -Z.
function drawHead(scene, { place, axes: [right, , back] }) {
  scene.capsule(place, place, HEAD_RADIUS_M, { fill: "#44444414", stroke: "#444" });
  const visor = plus(place, back, -HEAD_RADIUS_M);
  const isFacing = dot(back, cross(scene.right, scene.up)) < 0;
  scene.capsule(plus(visor, right, -0.045), plus(visor, right, 0.045), 0.022, { fill: isFacing ? "#44444488" : "#44444422" });
}

// A target is a dashed outline. A ghost's is striped, and tied to its body.
function drawBody(scene, body) {
  const colour = body.isGhost ? CLIP : ROLE_COLOURS[body.role];
  if (body.target) {
    drawSolid(scene, body.target, { stroke: colour, dash: [4, 3], fill: body.isGhost && hatching(scene.pen) });
    scene.segment(body.place, body.target.place, colour, body.isGhost ? 2 : 1);
  }
  const fill = ROLE_COLOURS[body.role] + (body.role === "torso" ? "1c" : "77");
  drawSolid(scene, body, { fill, stroke: ROLE_COLOURS[body.role], width: body.contact > 0 ? 3 : 1 });
  if (body.role !== "hand" && body.role !== "torso") return;
  const reach = 0.03 + body.radius_m + body.half_m[2];
  scene.segment(body.place, plus(body.place, body.axes[2], -reach), ROLE_COLOURS[body.role], 1.5);
}

function drawArm(scene, { hand, joints: [shoulder, elbow, wrist] }, torso) {
  const colour = hand.name === "left_hand" ? "#8c8c8c" : "#444";
  const level = dot(minus(shoulder, torso.place), torso.axes[1]);
  scene.line([plus(torso.place, torso.axes[1], level), shoulder, elbow, wrist].map((each) => scene.project(each)), colour, 3);
  for (const joint of [shoulder, elbow]) scene.capsule(joint, joint, 0, { fill: colour, least: 3.5 });
  // An arm does not stretch, so its hand may be beyond it.
  scene.line([wrist, hand.place].map((each) => scene.project(each)), colour, 1, [2, 3]);
}

// From the furthest body to the nearest.
function drawVrBody(scene, vr, { head, bodies, arms }) {
  for (const obstacle of vr.obstacles) scene.collider(obstacle, obstacle.solid ? [] : [7, 4]);
  if (head) drawHead(scene, head);
  for (const arm of arms) drawArm(scene, arm, bodies.at(-1));
  const toward = cross(scene.right, scene.up);
  for (const body of [...bodies].sort((one, other) => dot(one.place, toward) - dot(other.place, toward))) drawBody(scene, body);
}

// A name that would cover another is left out. Ghosts are named in a column at the left.
function labelVrBody(scene, { bodies }) {
  const taken = [];
  for (const body of bodies.filter(({ role }) => role !== "torso")) {
    const [x, y] = scene.project(body.place);
    if (taken.length >= MOST_BODY_LABELS || taken.some(([u, v]) => Math.abs(u - x) < 30 && Math.abs(v - y) < 13)) continue;
    taken.push([x, y]);
    const words = body.role === "hand" ? body.name[0].toUpperCase() : shortened(body.name);
    const rim = body.radius_m * scene.scale;
    scene.haloed(words, x + 0.7 * rim + 4, y + 0.7 * rim + 12, ROLE_COLOURS[body.role]);
  }
  bodies.filter(({ isGhost }) => isGhost).forEach(({ name, lag }, row) =>
    scene.haloed(`! ghost: ${name}, ${inMillimetres(lag)} from its target`, 12, 24 + 20 * row, CLIP));
}

// Bars of the greatest lag in each span of time, a row of signs for the events, and a cursor.
function drawVrTimeline(canvas, vr, focus, time_s) {
  const strip = new Scene(canvas, { centre: [0, 0, 0], radius: 1, yaw: 0, pitch: 0 });
  const { pen, width, height } = strip;
  const across = (at_s) => (width - 1) * at_s / vr.duration_s;
  const bodies = vr.lagging(focus);
  const peak = greatest(bodies.map((body) => body.peak_lag_m));
  for (let span = 0; span < (vr.timeline?.spans ?? 0); ++span) {
    const wide = Math.max(1.5, width / vr.timeline.spans);
    const tall = (height - 36) * greatest(bodies.map((body) => vr.spanLag(body, span))) / Math.max(peak, 1e-3);
    pen.fillStyle = bodies.some((body) => vr.spanLag(body, span) > body.ghost_m) ? CLIP : ROLE_COLOURS.hand;
    pen.fillRect(across(vr.spanTime(span)) - wide / 2, height - tall, wide, tall);
  }
  const whose = bodies.length === 1 ? bodies[0].name : "Hands and torso";
  strip.text(bodies.length ? `${whose}: lag of up to ${inMillimetres(peak)}` : "Events", 6, 14, "#5c5c5c");
  pen.textAlign = "center";
  const events = vr.eventsOf(focus);
  for (const [start, sign, colour] of EVENT_SIGNS) {
    const columns = events.filter(({ kind }) => kind.startsWith(start)).map((event) => Math.round(across(event.time_s)));
    for (const x of new Set(columns)) strip.text(sign, x, 30, colour);
  }
  pen.textAlign = "start";
  strip.line([[across(time_s) + 0.5, 0], [across(time_s) + 0.5, height]], CHAIN, 1.5);
}
