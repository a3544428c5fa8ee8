import { holdingLease } from "../../../shared/leases/holding.ts";
import { type Actor, type EdgeContext, handle } from "../../../shared/runtime/service.ts";
import { downloadSettings, extractionSettings } from "../../../shared/settings/documents.ts";
import { readSettings } from "../../../shared/settings/read.ts";
import { crawlerDownloads, type Download } from "../../../streams/documents.ts";
import type { Downloader } from "./downloader.ts";
import { downloadAll } from "./lease.ts";

/** The crawler's part in sweeps. Its pools start with the first lease, so a node that only scans pays nothing. */
export function downloads(context: EdgeContext): Actor<EdgeContext> {
  const settings = { ...readSettings(downloadSettings, context.env), ...readSettings(extractionSettings, context.env) };
  let downloader: Promise<Downloader> | undefined;
  const perform = holdingLease<Download[]>(async (work, lease) => {
    downloader ??= import("./downloader.ts").then(({ Downloader }) => new Downloader(context, settings));
    await downloadAll(work, await downloader, lease);
  });
  const close = async (): Promise<void> => (await downloader)?.close();
  let closing: Promise<void> | undefined;
  // Work in hand is cut short, and the lease returned, as soon as the node begins to stop.
  context.signal.addEventListener("abort", () => {
    closing = close().catch(() => undefined);
  });
  return {
    handlers: [handle(crawlerDownloads, perform, { concurrency: settings.SPOOR_DOWNLOAD_LEASES })],
    stop: () => closing ?? close(),
  };
}
