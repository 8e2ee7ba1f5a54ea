// Prints the errors and warnings that Khronos's validator finds in the GLB on standard input.
import { readFileSync } from "node:fs";
import validator from "gltf-validator";

const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(0)), { maxIssues: 0 });
console.log(JSON.stringify(issues.messages.filter((message) => message.severity < 2)));
