import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { decode } from "../../shared/bus/codec.ts";
import { print } from "../output.ts";

function withoutBytes(value: unknown): unknown {
  if (value instanceof Uint8Array) {
    return `<${value.length} bytes>`;
  }
  if (Array.isArray(value)) {
    return value.map(withoutBytes);
  }
  if (value?.constructor === Object) {
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withoutBytes(inner)]));
  }
  return value;
}

/** A message body as plain data. Encrypted and binary fields show only their size, and so does an invalid body. */
export function readable(body: Uint8Array): unknown {
  try {
    return withoutBytes(decode(body));
  } catch {
    return `<${body.length} bytes, neither JSON nor MessagePack>`;
  }
}

export function decodeCommand(program: Command): void {
  program
    .command("decode")
    .description("print a message body from standard input as JSON, for `nats stream view --translate`")
    .action(async () => print(JSON.stringify(readable(await buffer(process.stdin)), undefined, 2)));
}
