import { randomBytes } from "node:crypto";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import type { z } from "zod";
import { codeOf, Failure } from "../shared/errors.ts";

export function newSecret(): string {
  return randomBytes(24).toString("hex");
}

/** Writes a file that only its owner can read: whole or not at all, whenever the process dies. Returns the path. */
export function writePrivate(path: string, text: string): string {
  const partial = `${path}.${process.pid}`;
  writeFileSync(partial, text, { mode: 0o600, flush: true });
  renameSync(partial, path);
  return path;
}

/** Undefined where there is no such file. */
export function readJson<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch (error) {
    if (codeOf(error) === "ENOENT") {
      return undefined;
    }
    throw new Failure(`${path} is ${codeOf(error) ? "unreadable" : "damaged"}. Check its owner, or restore a backup.`);
  }
}
