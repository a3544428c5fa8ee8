import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** What tells a process from a later one with the same id: when it started. Undefined where it no longer runs. */
function birthOf(pid: number): string | undefined {
  if (process.platform !== "linux") {
    return spawnSync("ps", ["-o", "lstart=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim() || undefined;
  }
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").slice(0, 8);
    return state === "Z" ? undefined : `${boot}-${fields[18]}`;
  } catch {
    return undefined;
  }
}

/** A name for a running process that no other will have, to write in a lock or a record. */
export function identify(pid: number): string {
  return `${pid}-${birthOf(pid)?.replace(/\W+/g, "-")}`;
}

export function pidOf(identity: string): number {
  return Number.parseInt(identity, 10);
}

export function isRunning(identity: string): boolean {
  const pid = pidOf(identity);
  return pid > 0 && !identity.endsWith("-undefined") && identify(pid) === identity;
}
