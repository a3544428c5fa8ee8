import { z } from "zod";
import { bareAddress } from "../../scan/text.ts";
import type { Bridge } from "../in-page/bridge.ts";
import type { Collector } from "./collector.ts";

/**
 * A fingerprint is varied text drawn on a canvas that nobody sees, and read back without loss. Charts are on show, a
 * caption's picture goes into the page, thumbnails have no text, and tests for emoji support read a few pixels.
 */
function inPage(bridge: Bridge): void {
  type Canvas = HTMLCanvasElement | OffscreenCanvas;
  const drawn = new WeakMap<Canvas, Set<string>>();

  function read(canvas: Canvas, width: unknown, height: unknown, picture?: unknown): void {
    const isShown = (): boolean => canvas instanceof HTMLCanvasElement && canvas.checkVisibility();
    if (Math.min(Number(width), Number(height)) < 16 || (drawn.get(canvas)?.size ?? 0) < 10 || isShown()) {
      return;
    }
    drawn.delete(canvas);
    const script = bridge.caller();
    queueMicrotask(() => {
      const uses = [...document.querySelectorAll("img, a, link, [style]")].flatMap(({ attributes }) => [...attributes]);
      if (!isShown() && !uses.some(({ value }) => typeof picture === "string" && value.includes(picture))) {
        bridge.report("fingerprint", script);
      }
    });
  }

  for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    for (const method of ["fillText", "strokeText"]) {
      bridge.intercept<typeof prototype>(prototype, method, (proceed, pen, args) => {
        const letters = String(args[0]).match(/[ -~]/g) ?? [];
        drawn.set(pen.canvas, new Set([...(drawn.get(pen.canvas) ?? []), ...letters]));
        return proceed(...args);
      });
    }
    bridge.intercept<typeof prototype>(prototype, "getImageData", (proceed, pen, args) => {
      read(pen.canvas, args[2], args[3]);
      return proceed(...args);
    });
  }
  for (const [{ prototype }, method] of [
    [HTMLCanvasElement, "toDataURL"],
    [HTMLCanvasElement, "toBlob"],
    [OffscreenCanvas, "convertToBlob"],
  ] as const) {
    bridge.intercept<Canvas>(prototype, method, (proceed, canvas, args) => {
      const picture = proceed(...args);
      if (!args.some((argument) => /^image\/(jpeg|webp)$/.test(Object(argument).type ?? argument))) {
        read(canvas, canvas.width, canvas.height, picture);
      }
      return picture;
    });
  }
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
