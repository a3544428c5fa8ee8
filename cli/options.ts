import { InvalidArgumentError } from "commander";
import type { z } from "zod";
import { describeIssues } from "../shared/errors.ts";

/** A commander value parser that checks with a schema; use `z.coerce` for numbers. */
export function parsedBy<Value>(schema: z.ZodType<Value>): (text: string) => Value {
  return (text) => {
    const parsed = schema.safeParse(text);
    if (!parsed.success) {
      throw new InvalidArgumentError(`${describeIssues(parsed.error)}.`);
    }
    return parsed.data;
  };
}

/** A commander value parser for a flag that repeats. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
