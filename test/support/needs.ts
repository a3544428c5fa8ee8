import { spawnSync } from "node:child_process";

/** Why this program cannot be used here, or undefined where it can. */
export function lacksProgram(name) {
  const found = spawnSync("sh", ["-c", 'command -v "$1"', "sh", name]).status === 0;
  return found ? undefined : `${name} is not on PATH; .ci/run shows how to install it`;
}

/** Skips a test with the reason where something it needs is lacking. Under CI nothing may be, so it fails. */
export function skipWhere(context, ...lacking) {
  const reason = lacking.filter(Boolean).join("; ");
  if (reason && process.env.CI) {
    throw new Error(reason);
  }
  if (reason) {
    context.skip(reason);
  }
}
