import { encode } from "../../shared/bus/codec.ts";
import { compose, type Outgoing } from "../../shared/bus/message.ts";
import { InputError } from "../../shared/errors.ts";
import type { BlobRef } from "../../streams/blobs.ts";
import { scanParcels, screenshotParcel, sitemapParcel, visitParcel } from "../../streams/scan-work.ts";
import { type Receiver, receiver, type Unpacking } from "./parcels.ts";

const PNG_SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const MOST_SCREENSHOT_BYTES = 20 * 1024 * 1024;

async function keep(
  kind: "visit" | "sitemap" | "screenshot",
  bytes: Uint8Array,
  { store, checked, parcelId }: Unpacking,
  capture?: BlobRef,
): Promise<Outgoing> {
  const blob: BlobRef = { bucket: "work", key: `scans/${checked.jobId}/${parcelId}` };
  await store.put(blob, bytes);
  return compose(scanParcels, {}, { ...checked, kind, blob, capture }, parcelId);
}

export const scanReceivers: readonly Receiver[] = [
  receiver(visitParcel, async ({ visit, capture }, context) => {
    if (capture === undefined) {
      return keep("visit", encode(visit), context);
    }
    const blob: BlobRef = { bucket: "extended", key: `_pages/${context.checked.jobId}/${context.parcelId}.json` };
    await context.store.put(blob, Buffer.from(JSON.stringify({ url: visit.finalUrl, ...capture })));
    return keep("visit", encode(visit), context, blob);
  }),
  receiver(sitemapParcel, (sitemap, context) => keep("sitemap", encode(sitemap), context)),
  receiver(screenshotParcel, ({ png }, context) => {
    // It will be served with no token, so it must be an image and nothing else.
    if (!PNG_SIGNATURE.equals(png.subarray(0, PNG_SIGNATURE.length)) || png.length > MOST_SCREENSHOT_BYTES) {
      throw new InputError("The screenshot is not a PNG image of at most 20 MB.");
    }
    return keep("screenshot", png, context);
  }),
];
