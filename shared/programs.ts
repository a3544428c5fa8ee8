import { describeMissing, locate, type Program } from "../deploy/setup/programs.js";
import { Failure } from "./errors.ts";

/** The path of an installed program, or an error that says how to install it. */
export function requireProgram(program: Program): string {
  const [path] = locate(program);
  if (path === undefined) {
    throw new Failure(describeMissing([program]));
  }
  return path;
}
