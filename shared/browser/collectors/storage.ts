import { z } from "zod";
import { storageType } from "../../../streams/scan-report.ts";
import type { SeenStorage } from "../../../streams/scan-work.ts";
import { clip, cutValue } from "../../scan/text.ts";
import type { Bridge } from "../in-page/bridge.ts";
import type { Collector } from "./collector.ts";

const held = z.array(z.object({ origin: z.string(), type: storageType, key: z.string(), value: z.string() }));

function inPage(bridge: Bridge): void {
  bridge.intercept(IDBFactory.prototype, "open", (proceed, _factory, args) => {
    const request = proceed(...args);
    bridge.report("database", { origin: window.origin, name: String(args[0]) });
    return request;
  });
  bridge.calls.storage = async () => {
    const { origin } = window;
    const areas = Object.entries({ localStorage, sessionStorage });
    const items = areas.flatMap(([type, area]) =>
      Object.keys(area).map((key) => ({ origin, type, key, value: area.getItem(key)?.slice(0, 100) ?? "" })),
    );
    // A worker's database shows only here.
    const databases = await indexedDB.databases();
    return [...items, ...databases.map(({ name }) => ({ origin, type: "indexedDB", key: name ?? "", value: "" }))];
  };
}

interface StorageChange {
  readonly storageId: { securityOrigin?: string; storageKey?: string; isLocalStorage: boolean };
  readonly key: string;
  readonly newValue?: string;
}

/** Changes are followed as they happen, since a frame may be gone by the end of the visit. */
export const storage: Collector = {
  name: "storage",
  inPage,
  start({ tab, signal, isNews }) {
    const items = new Map<string, SeenStorage>();
    const keyOf = ({ origin, type, key }: Omit<SeenStorage, "writes">): string => JSON.stringify([origin, type, key]);
    const write = (item: Omit<SeenStorage, "writes">): void => {
      items.set(keyOf(item), { ...item, writes: (items.get(keyOf(item))?.writes ?? 0) + 1 });
    };
    let leaving = false;
    tab.onReport("leaving", z.null(), signal, () => {
      leaving = true;
    });
    const onChange = ({ storageId, key, newValue }: StorageChange): void => {
      const origin = storageId.securityOrigin || (URL.parse(storageId.storageKey ?? "")?.origin ?? "");
      const type = storageId.isLocalStorage ? "localStorage" : "sessionStorage";
      if (newValue !== undefined) {
        write({ origin, type, key, value: newValue.slice(0, 100) });
      } else if (!leaving) {
        // A key that is written and removed at once is a library's test of whether storage works.
        items.delete(keyOf({ origin, type, key, value: "" }));
      }
    };
    const { session, page } = tab;
    let hasWorker = page.workers().length > 0;
    const onWorker = (): void => {
      hasWorker = true;
    };
    page.on("worker", onWorker);
    session.on("DOMStorage.domStorageItemAdded", onChange);
    session.on("DOMStorage.domStorageItemUpdated", onChange);
    session.on("DOMStorage.domStorageItemRemoved", onChange);
    signal.addEventListener("abort", () => {
      page.off("worker", onWorker);
      session.off("DOMStorage.domStorageItemAdded", onChange);
      session.off("DOMStorage.domStorageItemUpdated", onChange);
      session.off("DOMStorage.domStorageItemRemoved", onChange);
    });
    tab.onReport("database", z.object({ origin: z.string(), name: z.string() }), signal, ({ origin, name }) =>
      write({ origin, type: "indexedDB", key: name, value: "" }),
    );

    return async () => {
      const origins = new Map(tab.frames.map((frame) => [frame.origin, frame]));
      // What was there already is read once a pass. After that, only a worker can change anything unseen.
      hasWorker ||= tab.page.context().serviceWorkers().length > 0;
      const unread = [...origins.values()].filter(({ origin }) => isNews(`origin ${origin}`) || hasWorker);
      const found = await Promise.all(unread.map((frame) => tab.call(frame, held, "storage")));
      for (const item of found.flatMap((list) => list ?? [])) {
        if (isNews(`storage ${keyOf(item)}`) && !items.has(keyOf(item))) {
          items.set(keyOf(item), { ...item, writes: 0 });
        }
      }
      return {
        storage: [...items.values()].map((item) => ({
          ...item,
          origin: clip(item.origin, 300),
          key: clip(item.key, 300),
          value: cutValue(item.value),
        })),
      };
    };
  },
};
