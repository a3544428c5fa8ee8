import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import { codeOf } from "../../../shared/errors.ts";
import { megabytes, Unreadable } from "../../../shared/extraction/reading.ts";

export const ACCEPTED_ENCODINGS = "gzip, br";

const DECODERS = new Map([
  ["gzip", promisify(unzip)],
  ["x-gzip", promisify(unzip)],
  ["deflate", promisify(unzip)],
  ["br", promisify(brotliDecompress)],
]);

export function tooLarge(mostBytes: number): Unreadable {
  return new Unreadable(`it is larger than ${megabytes(mostBytes)}`);
}

/** The body as it came. The connection is dropped as soon as it passes the limit. */
export async function receive(body: AsyncIterable<Buffer>, mostBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body) {
    length += chunk.length;
    if (length > mostBytes) {
      throw tooLarge(mostBytes);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Undoes a Content-Encoding. Any other is left for the extraction, which goes by content. */
export async function decode(body: Buffer, encoding: string | undefined, mostBytes: number): Promise<Buffer> {
  const decoder = DECODERS.get(encoding?.trim().toLowerCase() ?? "");
  try {
    return decoder === undefined || body.length === 0 ? body : await decoder(body, { maxOutputLength: mostBytes });
  } catch (error) {
    throw codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge(mostBytes) : new Unreadable("its compression is damaged");
  }
}
