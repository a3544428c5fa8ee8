import { z } from "zod";
import { decode, encode } from "../bus/codec.ts";
import type { Keyring } from "../keyring.ts";
import type { ResultPage } from "./provider.ts";

/** Alternatives, joined with OR. Only a packed query has more than one. */
const query = z.object({ terms: z.array(z.string()).min(1) });
export type Query = z.infer<typeof query>;

export function textOf(terms: readonly string[]): string {
  return terms.join(" OR ");
}

export function sealQuery(keys: Keyring, tenant: string, plain: Query): Buffer {
  return keys.seal(encode(plain), `query ${tenant}`);
}

export function openQuery(keys: Keyring, tenant: string, sealed: Uint8Array): Query {
  return query.parse(decode(keys.open(sealed, `query ${tenant}`)));
}

/** `step` names a request within its query, and holds no value. */
type FetchPage = (text: string, page: number, step: string) => Promise<ResultPage>;

/**
 * Yields a query's results a page at a time. A pack that fills its page is split in two, since one much-quoted
 * identifier could crowd out the rest; a single term goes on to further pages.
 */
export async function* resultsOf(
  { terms }: Query,
  mostPages: number,
  fetchPage: FetchPage,
  branch = "",
): AsyncIterable<string[]> {
  for (let page = 1; page <= mostPages; page += 1) {
    const { urls, full } = await fetchPage(textOf(terms), page, `${branch}/${page}`);
    yield urls;
    if (!full) {
      return;
    }
    if (terms.length > 1) {
      const half = Math.ceil(terms.length / 2);
      yield* resultsOf({ terms: terms.slice(0, half) }, mostPages, fetchPage, `${branch}a`);
      yield* resultsOf({ terms: terms.slice(half) }, mostPages, fetchPage, `${branch}b`);
      return;
    }
  }
}
