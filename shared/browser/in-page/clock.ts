import type { Bridge } from "./bridge.ts";

export interface Advance {
  /** Calls with the same id share one horizon. */
  readonly id: number;
  readonly horizonMs: number;
  /** Whether a timer that would leave the page is stopped, and its address reported as a link. */
  readonly stay: boolean;
  /** Whether to pause every two seconds of the page's time, so that a banner is seen before a timer takes it away. */
  readonly pausing?: boolean;
}

/** `busy` and `paused` ask to be called again once the network is quiet; `ran` and `idle` have reached the horizon. */
export type Progress = "busy" | "paused" | "ran" | "idle";

/**
 * Keeps a list of the page's timers, so that the scan can run those that are due soon instead of sleeping. They run
 * in their own order, with the page's clocks moved on to match, and only while the page waits for nothing else: a
 * time-out never overtakes the request that it guards.
 */
export function installClock(bridge: Bridge): void {
  interface Timer {
    due: number;
    readonly delay: number;
    readonly repeats: boolean;
    readonly handler: unknown;
    readonly args: unknown[];
  }
  const SHORTEST_REPEAT_MS = 50;
  const LONG_JUMP_MS = 200;
  const MOST_POLLS = 3;
  const FAST_POLL_MS = 1000;
  const PAUSE_EVERY_MS = 2000;
  // Before a long jump the page gets to draw, in case it is waiting for that.
  const MOST_FRAMES = 2;
  const wait = window.setTimeout.bind(window);
  const cancel = window.clearTimeout.bind(window);
  const nextFrame = window.requestAnimationFrame.bind(window);
  const realNow = performance.now.bind(performance);
  const timers = new Map<unknown, Timer>();
  const holds = new Set<Promise<unknown>>();
  const requestsBy = new Map<string, number>();
  const channel = new MessageChannel();
  let skew = 0;
  let frames = 0;
  let requests = 0;
  let horizon = { id: -1, at: 0 };
  let nextPause = Number.POSITIVE_INFINITY;
  let animating = false;
  let staying = false;
  let hurrying = false;
  let refreshAwaited = false;

  const now = (): number => realNow() + skew;
  const sleep = (ms: number): Promise<void> => new Promise((resolve) => wait(resolve, ms));
  const frame = (): Promise<unknown> => Promise.race([new Promise((resolve) => nextFrame(resolve)), sleep(100)]);
  const task = (): Promise<unknown> =>
    new Promise((resolve) => {
      channel.port1.onmessage = resolve;
      channel.port2.postMessage(null);
    });

  function hold(work: unknown, mostMs: number): void {
    const held: Promise<unknown> = Promise.race([work, sleep(mostMs)])
      .catch(() => undefined)
      .then(() => holds.delete(held));
    holds.add(held);
  }

  function trackTimers(method: string, repeats: boolean): void {
    bridge.intercept(window, method, (proceed, _self, [handler, ms, ...args]) => {
      const delay = Math.max(0, Number(ms) || 0);
      const timer = { due: now() + Math.max(delay, hurrying ? SHORTEST_REPEAT_MS : 0), delay, repeats, handler, args };
      const id = proceed(() => fire(id, timer), ms);
      timers.set(id, timer);
      return id;
    });
  }

  function fire(id: unknown, timer: Timer): void {
    if (timer.repeats) {
      timer.due = now() + Math.max(timer.delay, SHORTEST_REPEAT_MS);
    } else {
      timers.delete(id);
      cancel(Number(id));
    }
    if (typeof timer.handler === "function") {
      const before = requests;
      Reflect.apply(timer.handler, window, timer.args);
      // A poller that goes on in real time must not keep the other timers waiting.
      requests = isPoller(timer) ? before : requests;
    } else {
      hold(sleep(20), 20);
      wait(String(timer.handler));
    }
  }

  function moveClocks(): void {
    bridge.intercept(Date, "now", (proceed) => Number(proceed()) + Math.round(skew));
    bridge.intercept(Performance.prototype, "now", (proceed) => Number(proceed()) + skew);
    bridge.intercept(window, "requestAnimationFrame", (proceed, _self, [draw]) => {
      animating = true;
      const late = (time: number): void => {
        animating = false;
        Reflect.apply(Object(draw), window, [time + skew]);
      };
      return proceed(typeof draw === "function" ? late : draw);
    });
    window.Date = new Proxy(Date, {
      construct: (target, args, kind) => Reflect.construct(target, args.length > 0 ? args : [target.now()], kind),
    });
    Date.prototype.constructor = Date;
  }

  function watchOtherWork(): void {
    const count = (proceed: (...args: unknown[]) => unknown, _self: unknown, args: unknown[]): unknown => {
      requests += 1;
      return proceed(...args);
    };
    bridge.intercept(window, "fetch", count);
    bridge.intercept(XMLHttpRequest.prototype, "send", count);
    bridge.intercept(window, "requestIdleCallback", (proceed, _self, args) => {
      const id = proceed(...args);
      if (!hurrying) {
        hold(new Promise((resolve) => proceed(resolve)), 200);
      }
      return id;
    });
    bridge.intercept(window.ServiceWorkerContainer?.prototype, "register", (proceed, _self, args) => {
      const registration = proceed(...args);
      hold(Promise.resolve(registration).then(installation), 5000);
      return registration;
    });
    for (const method of ["text", "json", "blob", "arrayBuffer"]) {
      bridge.intercept(Response.prototype, method, (proceed) => {
        const body = proceed();
        hold(body, 5000);
        return body;
      });
    }
    for (const name of ["Worker", "SharedWorker"] as const) {
      const starting = new Proxy(window[name], {
        construct(target, args, kind) {
          hold(sleep(500), 500);
          return Reflect.construct(target, args, kind);
        },
      });
      Reflect.set(window, name, starting);
    }
    window.navigation?.addEventListener("navigate", (event) => {
      if (event.destination.sameDocument) {
        return;
      }
      if (staying && hurrying && event.cancelable) {
        event.preventDefault();
        bridge.report("link", event.destination.url);
      } else {
        hold(sleep(300), 300);
      }
    });
  }

  function installation(registration: unknown): Promise<unknown> | undefined {
    const worker = registration instanceof ServiceWorkerRegistration ? registration.installing : null;
    return worker === null
      ? undefined
      : new Promise((resolve) => {
          worker.addEventListener("statechange", () => /activated|redundant/.test(worker.state) && resolve(null));
        });
  }

  function awaitRefresh({ horizonMs, stay }: Advance): void {
    const refresh = document.querySelector('meta[http-equiv="refresh" i]')?.getAttribute("content") ?? "";
    const ms = Number.parseFloat(refresh) * 1000 + 300;
    const target = /[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i.exec(refresh)?.[1];
    if (refreshAwaited || target === undefined) {
      return;
    }
    if (ms < 3500) {
      refreshAwaited = true;
      hold(sleep(ms), ms);
    } else if (!stay && ms <= horizonMs + 300) {
      refreshAwaited = true;
      location.replace(target);
    }
  }

  const nameOf = ({ delay, handler }: Timer): string => `${delay} ${String(handler).slice(0, 300)}`;
  const isPoller = (timer: Timer): boolean =>
    timer.delay < FAST_POLL_MS && requestsBy.size > 0 && (requestsBy.get(nameOf(timer)) ?? 0) >= MOST_POLLS;
  const loadable = [document.scripts, document.getElementsByTagName("iframe"), document.getElementsByTagName("link")];
  const activity = (): number => loadable.reduce((sum, elements) => sum + elements.length, requests);

  function nextDue(): [unknown, Timer] | undefined {
    const soon = [...timers].filter(([, timer]) => timer.due <= horizon.at && !isPoller(timer));
    return soon.sort(([, a], [, b]) => a.due - b.due)[0];
  }

  async function runTimers(): Promise<Progress> {
    const began = realNow();
    let progress: Progress = "idle";

    for (let next = nextDue(); next !== undefined; next = nextDue()) {
      const [id, timer] = next;
      const before = activity();
      if (timer.due > nextPause) {
        nextPause = timer.due + PAUSE_EVERY_MS;
        return "paused";
      }
      if (timer.due - now() > LONG_JUMP_MS && frames < MOST_FRAMES) {
        frames += 1;
        await frame();
      } else {
        skew += Math.max(0, timer.due - now());
        try {
          fire(id, timer);
        } catch (error) {
          reportError(error);
        }
        await task();
        progress = "ran";
        if (activity() !== before) {
          requestsBy.set(nameOf(timer), (requestsBy.get(nameOf(timer)) ?? 0) + 1);
        }
      }
      if (activity() !== before || holds.size > 0 || realNow() - began > 500) {
        return "busy";
      }
    }
    // An animation loop may be counting the time too.
    if (animating && horizon.at - now() > FAST_POLL_MS) {
      skew += horizon.at - now();
      await frame();
      return "busy";
    }
    return progress;
  }

  bridge.calls.advance = async (advance: Advance): Promise<Progress> => {
    const { id, horizonMs, stay, pausing } = advance;
    if (document.readyState === "loading") {
      await Promise.race([new Promise((resolve) => addEventListener("DOMContentLoaded", resolve)), sleep(500)]);
      return "busy";
    }
    await task();
    awaitRefresh(advance);
    if (holds.size > 0) {
      await Promise.race([Promise.all(holds), sleep(500)]);
      return "busy";
    }
    if (horizon.id !== id) {
      horizon = { id, at: now() + horizonMs };
      frames = 0;
      nextPause = pausing ? now() + PAUSE_EVERY_MS : Number.POSITIVE_INFINITY;
    }
    staying = stay;
    hurrying = true;
    return runTimers().finally(() => {
      hurrying = false;
    });
  };
  bridge.calls.frame = frame;

  trackTimers("setTimeout", false);
  trackTimers("setInterval", true);
  for (const method of ["clearTimeout", "clearInterval"]) {
    bridge.intercept(window, method, (proceed, _self, [id]) => {
      timers.delete(Number(id));
      return proceed(id);
    });
  }
  moveClocks();
  watchOtherWork();
}
