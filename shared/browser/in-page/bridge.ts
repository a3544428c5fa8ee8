// The functions in this folder run inside scanned pages. Each is sent as its source text, so it may use nothing
// from outside its own body but the page's globals and its argument.

export interface Bridge {
  /** Tells the scan of an event at once, so that it survives the frame. */
  report(kind: string, detail: unknown): void;
  /** The address of the nearest script on the call stack. */
  caller(): string;
  /** Puts `replacement` in a method's place. It is given the original, `this` and the arguments. */
  intercept<Self>(
    owner: object | undefined,
    method: string,
    replacement: (proceed: (...args: unknown[]) => unknown, self: Self, args: unknown[]) => unknown,
  ): void;
  /** What the scan can call in this frame, by name. */
  readonly calls: Record<string, (...args: never[]) => unknown>;
}

export function installBridge(bindingName: string): Bridge {
  const stringify = JSON.stringify;
  const binding: unknown = Reflect.get(window, bindingName);
  const bridge: Bridge = {
    report(kind, detail) {
      const send: unknown = binding ?? Reflect.get(window, bindingName);
      if (typeof send === "function") {
        send(stringify({ kind, detail }));
      }
    },
    caller: () => /https?:\/\/[^\s)]+?(?=:\d+:\d+)/.exec(String(new Error().stack))?.[0] ?? location.href,
    intercept(owner, method, replacement) {
      const original: unknown = owner && Reflect.get(owner, method);
      if (owner !== undefined && typeof original === "function") {
        const proxy = new Proxy(original, {
          apply: (target, self, args) => replacement((...given) => Reflect.apply(target, self, given), self, args),
        });
        Reflect.set(owner, method, proxy);
      }
    },
    calls: { tell: (kind: string, detail: unknown) => bridge.report(kind, detail) },
  };
  Object.defineProperty(window, "__spoor", { value: bridge.calls });
  return bridge;
}
