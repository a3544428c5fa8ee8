import type { Request, Response } from "playwright";
import type { Observation } from "../../../streams/scan-work.ts";
import type { Bridge } from "../in-page/bridge.ts";
import type { Tab } from "../tab.ts";

/** What a collector is given for one observation. Its listeners end with it. */
export interface Watch {
  readonly tab: Tab;
  readonly signal: AbortSignal;
  /** The page's and its workers' requests, which grows as they are made. Blocked ones are left out. */
  readonly requests: readonly Request[];
  readonly responses: readonly Response[];
  /** True the first time in this lease and pass that it is given this key. */
  isNews(key: string): boolean;
}

export type Collected = Partial<Omit<Observation, "pass">>;

export interface Collector {
  readonly name: string;
  /** Runs in every frame before the page's own scripts. It is sent as source text: see in-page/bridge.ts. */
  readonly inPage?: (bridge: Bridge) => void;
  /** Begins to watch, and returns the function that ends it. A failure of either spoils no other collector. */
  start(watch: Watch): () => Promise<Collected>;
}
