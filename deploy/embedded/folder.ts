import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, openSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import { codeOf, Failure, InputError } from "../../shared/errors.ts";

const MOST_LOG_BYTES = 20 * 1024 * 1024;

export function newSecret(): string {
  return randomBytes(24).toString("hex");
}

/** The embedded system's data folder. Everything in it is for its owner's eyes only. */
export class DataFolder {
  readonly root: string;

  constructor(root: string) {
    this.root = root;
    try {
      mkdirSync(root, { recursive: true, mode: 0o700 });
      for (const name of ["run", "logs", "nats"]) {
        mkdirSync(this.path(name), { recursive: true, mode: 0o700 });
      }
    } catch (error) {
      throw new InputError(`Cannot use ${root} as the data folder (${codeOf(error)}). Set SPOOR_DATA_DIR to another.`);
    }
  }

  path(...segments: string[]): string {
    return join(this.root, ...segments);
  }

  /** Whole or not at all, whenever the process dies. */
  write(name: string, text: string): string {
    const path = this.path(name);
    const partial = `${path}.${process.pid}`;
    writeFileSync(partial, text, { mode: 0o600, flush: true });
    renameSync(partial, path);
    return path;
  }

  readJson<Schema extends z.ZodType>(name: string, schema: Schema): z.output<Schema> | undefined {
    try {
      return schema.parse(JSON.parse(readFileSync(this.path(name), "utf8")));
    } catch (error) {
      if (codeOf(error) === "ENOENT") {
        return undefined;
      }
      throw new Failure(`${this.path(name)} is ${codeOf(error) ? "unreadable" : "damaged"}. Restore it from a backup.`);
    }
  }

  logPath(name: string): string {
    return this.path("logs", `${name}.log`);
  }

  /** A descriptor that appends to a log. One that has grown large is first moved to `.1`. */
  openLog(name: string): number {
    const path = this.logPath(name);
    if (existsSync(path) && statSync(path).size > MOST_LOG_BYTES) {
      renameSync(path, `${path}.1`);
    }
    return openSync(path, "a", 0o600);
  }
}
