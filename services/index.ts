import type { Service } from "../shared/runtime/service.ts";
import type { ServiceName } from "../streams/declare.ts";

/** Loaded on demand, so that a process holds the code of its own services alone. */
const loaders: Record<ServiceName, () => Promise<Service>> = {
  dispatcher: async () => (await import("./dispatcher/index.ts")).dispatcher,
  orchestrator: async () => (await import("./orchestrator/index.ts")).orchestrator,
  "query-builder": async () => (await import("./query-builder/index.ts")).queryBuilder,
  searcher: async () => (await import("./searcher/index.ts")).searcher,
  blacklist: async () => (await import("./blacklist/index.ts")).blacklist,
  matcher: async () => (await import("./matcher/index.ts")).matcher,
  gateway: async () => (await import("./gateway/index.ts")).gateway,
  notifier: async () => (await import("./notifier/index.ts")).notifier,
  uploader: async () => (await import("./uploader/index.ts")).uploader,
  crawler: async () => (await import("./crawler/index.ts")).crawler,
  verifier: async () => (await import("./verifier/index.ts")).verifier,
};

export function loadServices(names: readonly ServiceName[]): Promise<Service[]> {
  return Promise.all(names.map((name) => loaders[name]()));
}
