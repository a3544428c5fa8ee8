import type { BrowserContext, Request } from "playwright";
import { pause } from "../waiting.ts";

// How long one request may keep a page from counting as settled. Long polls and streams never end.
const PATIENCE_MS: Record<string, number> = { document: 25_000, script: 10_000, eventsource: 0, media: 0 };
const USUAL_PATIENCE_MS = 4000;
const MOST_REPEATS = 4;

/** The requests that a context is waiting for, its workers' too. */
export class Traffic {
  /** Rises with each request that may lead to more. */
  begun = 0;
  readonly #pending = new Map<Request, number>();
  readonly #repeats = new Map<string, number>();
  #ended = new AbortController();

  constructor(context: BrowserContext) {
    context.on("request", (request) => this.#begin(request));
    context.on("requestfinished", (request) => this.#end(request));
    context.on("requestfailed", (request) => this.#end(request));
    // A fetch whose body the page never reads does not finish.
    context.on("response", (response) => {
      if (response.request().resourceType() === "fetch" && this.#pending.has(response.request())) {
        this.#pending.set(response.request(), Date.now() + 300);
        this.#ended.abort();
      }
    });
  }

  /** Forgets the last page's requests. */
  reset(): void {
    this.#pending.clear();
    this.#repeats.clear();
  }

  async quiet(deadline: number): Promise<void> {
    for (;;) {
      const latest = [...this.#pending.values()].reduce((a, b) => Math.max(a, b), 0);
      const waitMs = Math.min(latest, deadline) - Date.now();
      if (waitMs <= 0) {
        return;
      }
      this.#ended = new AbortController();
      await pause(waitMs, this.#ended.signal);
    }
  }

  #begin(request: Request): void {
    const target = request.url().replace(/\?.*/s, "");
    const repeats = (this.#repeats.get(target) ?? 0) + 1;
    this.#repeats.set(target, repeats);
    const type = request.resourceType();
    // A page that polls is never quiet, and has shown by now what the answer makes it do.
    if (repeats <= MOST_REPEATS || type === "document" || type === "script") {
      this.begun += 1;
      const isFrame = type === "document" && request.serviceWorker() === null && !isTopLevel(request);
      this.#pending.set(request, Date.now() + ((isFrame ? undefined : PATIENCE_MS[type]) ?? USUAL_PATIENCE_MS));
    }
  }

  #end(request: Request): void {
    if (this.#pending.delete(request)) {
      this.#ended.abort();
    }
  }
}

/** Whether a request loads a whole tab or pop-up. */
export function isTopLevel(request: Request): boolean {
  try {
    return request.isNavigationRequest() && request.frame().parentFrame() === null;
  } catch {
    // A pop-up's first request comes before its frame exists.
    return true;
  }
}
