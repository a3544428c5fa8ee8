import { z } from "zod";
import { generateKey } from "../../shared/keyring.ts";
import { newSecret } from "../private-files.ts";
import type { DataFolder } from "./folder.ts";

const FILE = "secrets.json";

const secrets = z.object({
  keys: z.string(),
  database: z.string(),
  node: z.string(),
  token: z.string(),
});
export type Secrets = z.infer<typeof secrets>;

/** Generated on the first start and kept: the keys open everything that is stored. */
export function loadSecrets(folder: DataFolder): Secrets {
  const known = folder.readJson(FILE, secrets);
  if (known !== undefined) {
    return known;
  }
  const made: Secrets = {
    keys: generateKey(),
    database: newSecret(),
    node: newSecret(),
    token: newSecret(),
  };
  saveSecrets(folder, made);
  return made;
}

export function saveSecrets(folder: DataFolder, values: Secrets): void {
  folder.write(FILE, JSON.stringify(values, undefined, 2));
}
