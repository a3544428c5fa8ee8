import { z } from "zod";
import { bareAddress } from "../../scan/text.ts";
import type { Bridge } from "../in-page/bridge.ts";
import type { Collector } from "./collector.ts";

/**
 * A fingerprint is varied text drawn on a canvas that nobody sees, and read back without loss. Charts are on show,
 * thumbnails have no text, and tests for emoji support draw a few characters and read a few pixels.
 */
function inPage(bridge: Bridge): void {
  const drawn = new WeakMap<HTMLCanvasElement, Set<string>>();
  for (const method of ["fillText", "strokeText"]) {
    bridge.intercept<CanvasRenderingContext2D>(CanvasRenderingContext2D.prototype, method, (proceed, pen, args) => {
      const letters = String(args[0]).match(/[ -~]/g) ?? [];
      drawn.set(pen.canvas, new Set([...(drawn.get(pen.canvas) ?? []), ...letters]));
      return proceed(...args);
    });
  }
  const read = (canvas: HTMLCanvasElement, width: unknown, height: unknown): void => {
    if (
      Math.min(Number(width), Number(height)) >= 16 &&
      (drawn.get(canvas)?.size ?? 0) >= 10 &&
      !canvas.checkVisibility()
    ) {
      drawn.delete(canvas);
      bridge.report("fingerprint", bridge.caller());
    }
  };
  for (const method of ["toDataURL", "toBlob"]) {
    bridge.intercept<HTMLCanvasElement>(HTMLCanvasElement.prototype, method, (proceed, canvas, args) => {
      if (!args.some((argument) => argument === "image/jpeg" || argument === "image/webp")) {
        read(canvas, canvas.width, canvas.height);
      }
      return proceed(...args);
    });
  }
  bridge.intercept<CanvasRenderingContext2D>(
    CanvasRenderingContext2D.prototype,
    "getImageData",
    (proceed, pen, args) => {
      read(pen.canvas, args[2], args[3]);
      return proceed(...args);
    },
  );
}

export const fingerprinting: Collector = {
  name: "canvas fingerprinting",
  inPage,
  start({ tab, signal }) {
    const scripts = new Set<string>();
    tab.onReport("fingerprint", z.string(), signal, (script) => scripts.add(bareAddress(script)));
    return async () => ({ signals: [...scripts].map((script) => ({ kind: "fingerprinting", script })) });
  },
};
