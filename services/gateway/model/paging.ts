import { z } from "zod";

export const paging = {
  after: z.string().max(4000).optional().describe("The `next` of the page before"),
  limit: z.coerce.number().int().min(1).max(200).default(50),
};

export interface Paging {
  readonly after?: string | undefined;
  readonly limit: number;
}

export interface Page<Item> {
  readonly items: Item[];
  readonly next?: string | undefined;
}

export function pageSchema<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next: z.string().optional() });
}

/** Takes one row more than the limit, which shows that there is a next page. */
export function cutPage<Item>(rows: Item[], limit: number, cursorOf: (last: Item) => string): Page<Item> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next: rows.length > limit && last !== undefined ? cursorOf(last) : undefined };
}

/** For lists of groups and numbered rows, whose cursor is a number. */
export function numberIn(after: string | undefined): number | undefined {
  return /^\d{1,15}$/.test(after ?? "") ? Number(after) : undefined;
}
