// Loads a model with three-vrm's own loader, moves it as a whole, and prints what its spring bones do.
//
// Standard input is JSON: `model`, a glTF document; `poses`, seven numbers for each row; `step_s`; `pins_lengths`; and
// `repeats`. With `repeats` it times the updates, and gives only the last row.
import { readFileSync } from "node:fs";
import { VRMSpringBoneLoaderPlugin } from "@pixiv/three-vrm-springbone";
import { Group, Vector3 } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

const job = JSON.parse(readFileSync(0, "utf8"));

for (const key of ["meshes", "skins", "materials", "textures", "images", "animations"]) delete job.model[key];
for (const node of job.model.nodes) for (const key of ["mesh", "skin"]) delete node[key];
const loader = new GLTFLoader().register((parser) => new VRMSpringBoneLoaderPlugin(parser));
const gltf = await loader.parseAsync(JSON.stringify(job.model), "");
const nodes = await gltf.parser.getDependencies("node");
const springs = gltf.userData.vrmSpringBoneManager;
const root = new Group().add(gltf.scene);

function move(pose) {
  root.position.fromArray(pose);
  root.quaternion.fromArray(pose, 3);
}

function seat() {
  move(job.poses[0]);
  root.updateMatrixWorld(true);
  springs.reset();
  root.updateMatrixWorld(true);
}

// The matrices are brought up to date after each frame, as a renderer does.
function places() {
  root.updateMatrixWorld(true);
  return nodes.map((node) => new Vector3().setFromMatrixPosition(node.matrixWorld).toArray());
}

function step(pose) {
  move(pose);
  springs.update(job.step_s);
}

function timed() {
  seat();
  const start = process.hrtime.bigint();
  for (let row = 1; row < job.poses.length; ++row) step(job.poses[row]);
  return Number(process.hrtime.bigint() - start);
}

seat();
for (const joint of job.pins_lengths ? springs.joints : []) {
  joint._calcWorldSpaceBoneLength();
  joint._calcWorldSpaceBoneLength = () => {};
}
if (job.repeats) {
  const times_ns = Array.from({ length: job.repeats }, timed);
  console.log(JSON.stringify({ times_ns, rows: [places()] }));
} else {
  console.log(JSON.stringify({ rows: [places(), ...job.poses.slice(1).map((pose) => (step(pose), places()))] }));
}
