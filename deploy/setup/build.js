import { build, withDependencies } from "./checkout.js";

// As npm's `prepare` step this follows an install, which `npm start` then need not repeat.
if (process.env.npm_command === "ci") {
  withDependencies(() => undefined);
}
build();
