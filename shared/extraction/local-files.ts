import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { codeOf, InputError, messageOf } from "../errors.ts";
import { type ExtractionSettings, extractionSettings } from "../settings/documents.ts";
import { type Environment, readSettings } from "../settings/read.ts";
import type { Extraction } from "./extract.ts";
import { ParserPool } from "./pool.ts";
import { megabytes } from "./reading.ts";

const FILE_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file. Check the path",
  EACCES: "this user may not read it",
  EISDIR: "it is a folder. Name a file",
};

/** Why a path could not be opened, where that is the error. */
export function fileProblem(error: unknown): string | undefined {
  return FILE_PROBLEMS[codeOf(error) ?? ""];
}

/** Reads files from disk as an edge reads downloads: the same pool, and the same limits. */
export class LocalFiles {
  readonly settings: ExtractionSettings;
  readonly #pool: ParserPool;

  constructor(env: Environment) {
    this.settings = readSettings(extractionSettings, env);
    this.#pool = new ParserPool(this.settings);
  }

  /** Throws `InputError` where the file cannot be opened. */
  async extract(path: string): Promise<Extraction> {
    const most = this.settings.SPOOR_DOWNLOAD_MAX_BYTES;
    const bytes = await buffer(createReadStream(path, { end: most, highWaterMark: 2 ** 20 })).catch(
      (error: unknown) => {
        throw new InputError(`${path} cannot be read: ${fileProblem(error) ?? messageOf(error)}.`);
      },
    );
    return bytes.length > most ? { unreadable: `it is larger than ${megabytes(most)}` } : this.#pool.extract(bytes);
  }

  close(): void {
    this.#pool.close();
  }
}
