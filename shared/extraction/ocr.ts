import { mkdtemp, rm, symlink } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Worker } from "tesseract.js";

/** A page or a document with more text than this is not a scan, so its pictures are left unread. */
export const MOST_TEXT_OF_A_SCAN = 500;

let engine: Promise<Worker> | undefined;

async function startEngine(): Promise<Worker> {
  const { createWorker, OEM } = await import("tesseract.js");
  const require = createRequire(import.meta.url);
  const models = {
    eng: require.resolve("@tesseract.js-data/eng/4.0.0_best_int/eng.traineddata.gz"),
    ita: require.resolve("@tesseract.js-data/ita/4.0.0_best_int/ita.traineddata.gz"),
  };
  // Tesseract takes all its languages from one folder, and with none it would download them.
  const langPath = await mkdtemp(join(tmpdir(), "spoor-ocr-"));
  try {
    for (const [language, model] of Object.entries(models)) {
      await symlink(model, join(langPath, `${language}.traineddata.gz`));
    }
    const options = { langPath, cacheMethod: "none", errorHandler: () => undefined };
    return await createWorker(Object.keys(models), OEM.LSTM_ONLY, options);
  } finally {
    await rm(langPath, { recursive: true });
  }
}

/** The text in a picture, in Italian or English. The engine starts on first use, and lasts as long as the process. */
export async function recognize(picture: Buffer): Promise<string> {
  engine ??= startEngine();
  const { data } = await (await engine).recognize(picture, { rotateAuto: true });
  // The at sign is the character that it most often takes for another.
  return data.text.replace(/(?<=\w)(?:[©®]|\(@|@[©®])(?=[\w-]+\.[a-z]{2})/g, "@");
}
