import { encode } from "../bus/codec.ts";

/** Leaves room in a message for what surrounds the items. */
const MOST_BATCH_BYTES = 700_000;

/** Cuts items into batches that each fit one message. */
export async function* inBatches<Item>(
  items: Iterable<Item> | AsyncIterable<Item>,
  most: number,
): AsyncGenerator<Item[]> {
  // Measuring each item costs many times more than measuring them all, and most lists fit as they are.
  if (Array.isArray(items) && items.length > 0 && items.length <= most && encode(items).length <= MOST_BATCH_BYTES) {
    yield items;
    return;
  }
  let batch: Item[] = [];
  let bytes = 0;
  for await (const item of items) {
    const size = encode(item).length;
    if (batch.length === most || (batch.length > 0 && bytes + size > MOST_BATCH_BYTES)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(item);
    bytes += size;
  }
  if (batch.length > 0) {
    yield batch;
  }
}

export interface Page<Item> {
  items: Item[];
  next?: string | undefined;
}

/** Makes an answer of rows that were selected with a limit: as many as fit one message, and where to go on. */
export async function pageOf<Row extends { cursor: string | number }, Item>(
  rows: readonly Row[],
  limit: number,
  toItem: (row: Row) => Item,
): Promise<Page<Item>> {
  const first = await inBatches(rows.map(toItem), limit).next();
  const items = first.done ? [] : first.value;
  const more = items.length < rows.length || rows.length === limit;
  return { items, next: more ? String(rows[items.length - 1]?.cursor) : undefined };
}

type Ask<Item> = (after: string | undefined) => Promise<Page<Item>>;

/** The items of a paged question, a page at a time. */
export async function* eachPage<Item>(ask: Ask<Item>): AsyncIterable<Item[]> {
  let after: string | undefined;
  do {
    const page = await ask(after);
    yield page.items;
    after = page.next;
  } while (after !== undefined);
}

/** Every item of a paged question. */
export async function* allPages<Item>(ask: Ask<Item>): AsyncIterable<Item> {
  for await (const items of eachPage(ask)) {
    yield* items;
  }
}
