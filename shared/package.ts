import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { z } from "zod";

const require = createRequire(import.meta.url);

/** A path under the package's root, the same from the source and from `dist/`. */
export function packagePath(...segments: string[]): string {
  return join(dirname(require.resolve("spoor/package.json")), ...segments);
}

export const version: string = z.object({ version: z.string() }).parse(require("spoor/package.json")).version;
