import { buffer } from "node:stream/consumers";
import type { Context } from "hono";
import { Refusal } from "./api/operation.ts";

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Whatever is sent as JSON or as a form must also fit one message. */
const MOST_BODY_BYTES = 900_000;

function tooLarge(mostBytes: number, remedy: string): Refusal {
  return new Refusal(413, `The body is over the limit of ${mostBytes / 1e6} MB. ${remedy}`);
}

export async function* upTo(mostBytes: number, body: Bytes, remedy: string): AsyncIterable<Uint8Array> {
  let bytes = 0;
  for await (const piece of body) {
    bytes += piece.length;
    if (bytes > mostBytes) {
      throw tooLarge(mostBytes, remedy);
    }
    yield piece;
  }
}

/** The request's body, read whole, and so only up to a limit. */
export async function readBody(
  c: Context,
  mostBytes = MOST_BODY_BYTES,
  remedy = "Send it in parts.",
): Promise<Response> {
  if (Number(c.req.header("content-length")) > mostBytes) {
    throw tooLarge(mostBytes, remedy);
  }
  const bytes = await buffer(upTo(mostBytes, c.req.raw.body ?? [], remedy));
  return new Response(new Uint8Array(bytes), { headers: { "content-type": c.req.header("content-type") ?? "" } });
}

/** A body that is no form gives an empty one, whose missing fields are then named. */
export async function readForm(c: Context, mostBytes?: number, remedy?: string): Promise<FormData> {
  return (await readBody(c, mostBytes, remedy)).formData().catch(() => new FormData());
}
