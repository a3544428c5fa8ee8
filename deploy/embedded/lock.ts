import { readlinkSync, rmSync, symlinkSync } from "node:fs";
import { codeOf } from "../../shared/errors.ts";
import { identify, isRunning } from "../../shared/processes.ts";

/** A lock is a symbolic link to its holder's identity, since making one is atomic. */
function holderOf(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

export function isLocked(path: string): boolean {
  return isRunning(holderOf(path) ?? "");
}

/** Takes the lock unless a living process holds it. */
export function tryLock(path: string): boolean {
  const holder = holderOf(path);
  if (holder !== undefined) {
    // Of the processes that find the same dead holder, only the one that gets this second lock may clear the first.
    const takeover = `${path}.after-${holder}`;
    if (isRunning(holder) || !tryLock(takeover)) {
      return false;
    }
    if (holderOf(path) === holder) {
      unlock(path);
    }
    unlock(takeover);
  }
  try {
    symlinkSync(identify(process.pid), path);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") {
      return false;
    }
    throw error;
  }
}

export function unlock(path: string): void {
  rmSync(path, { force: true });
}
