import { EventEmitter } from "node:events";
import type { BrowserContext, CDPSession, Page } from "playwright";
import { z } from "zod";
import { Failure } from "../errors.ts";
import { settlesWithin } from "../waiting.ts";
import { installBridge } from "./in-page/bridge.ts";
import { Reads } from "./reads.ts";
import { Traffic } from "./traffic.ts";
import { shrinkWindow, USUAL_WINDOW } from "./window.ts";

const BINDING = "__spoorReport";
const ANSWER_MS = 12_000;
const reportSchema = z.object({ kind: z.string(), detail: z.unknown() });

export interface Frame {
  readonly id: string;
  readonly contextId: number;
  readonly origin: string;
  readonly top: boolean;
}

/** The one tab of a lease. Whatever a page answers is parsed, since its scripts can change every answer. */
export class Tab {
  readonly page: Page;
  readonly session: CDPSession;
  readonly traffic: Traffic;
  /** Decides each top-level navigation, a redirect's hops included. */
  mayNavigate: (url: string) => boolean = () => true;
  /** Rises with each new document, in any frame. */
  documents = 0;
  /** How often a script had to be stopped. After the second time the tab is given up. */
  hangs = 0;
  readonly #frames = new Map<number, Frame>();
  readonly #reads = new WeakMap<Frame, Reads>();
  readonly #reports = new EventEmitter();
  #crashed = false;
  #interruption: Promise<unknown> | undefined;

  /** `scripts` are expressions that run in every frame before its own scripts, with `bridge` in scope. */
  static async open(context: BrowserContext, scripts: readonly string[]): Promise<Tab> {
    const page = await context.newPage();
    const tab = new Tab(page, await context.newCDPSession(page));
    const guarded = [USUAL_WINDOW, ...scripts].map((script) => `try { ${script} } catch {}`).join("\n");
    await Promise.all([
      page.addInitScript(`{ const bridge = (${installBridge})("${BINDING}");\n${guarded} }`),
      tab.#listen(),
      shrinkWindow(tab.session),
    ]);
    return tab;
  }

  private constructor(page: Page, session: CDPSession) {
    this.page = page;
    this.session = session;
    this.traffic = new Traffic(page.context());
    page.on("worker", (worker) => this.traffic.awaitWorker(worker.url()));
    page.on("crash", () => {
      this.#crashed = true;
    });
    page.on("dialog", (dialog) => dialog.accept().catch(() => undefined));
    page.context().on("page", (popup) => popup.close().catch(() => undefined));
  }

  get frames(): Frame[] {
    return [...this.#frames.values()];
  }

  get top(): Frame | undefined {
    return this.frames.find(({ top }) => top);
  }

  get usable(): boolean {
    return this.hangs < 2 && !this.#crashed && !this.page.isClosed();
  }

  /** A crash says nothing of the page, so it fails the lease and the page is tried again. */
  throwIfCrashed(): void {
    if (this.#crashed || this.page.isClosed()) {
      throw new Failure("The browser crashed.");
    }
  }

  /** Until the signal aborts, hands on what `bridge.report` sends under this kind. */
  onReport<Detail>(kind: string, schema: z.ZodType<Detail>, signal: AbortSignal, take: (detail: Detail) => void): void {
    const listener = (detail: unknown): void => {
      const parsed = schema.safeParse(detail);
      if (parsed.success) {
        take(parsed.data);
      }
    };
    this.#reports.on(`report ${kind}`, listener);
    signal.addEventListener("abort", () => this.#reports.off(`report ${kind}`, listener));
  }

  /** Undefined where the frame has gone, the expression threw, or its value does not fit. */
  async evaluate<Value>(
    frame: Frame | undefined,
    expression: string,
    schema: z.ZodType<Value>,
  ): Promise<Value | undefined> {
    if (frame === undefined || !this.usable) {
      return undefined;
    }
    const request = { expression, contextId: frame.contextId, awaitPromise: true, returnByValue: true };
    const reply = await this.#answered(this.session.send("Runtime.evaluate", request));
    return reply === undefined || reply.exceptionDetails ? undefined : schema.safeParse(reply.result.value).data;
  }

  /** Calls one of the bridge's functions. */
  call<Value>(
    frame: Frame | undefined,
    schema: z.ZodType<Value>,
    name: string,
    ...args: unknown[]
  ): Promise<Value | undefined> {
    return this.evaluate(frame, `__spoor.${name}(...${JSON.stringify(args)})`, schema);
  }

  /** As `evaluate`, for an expression that changes nothing. Those asked at the same moment share a message. */
  async read<Value>(
    frame: Frame | undefined,
    expression: string,
    schema: z.ZodType<Value>,
  ): Promise<Value | undefined> {
    if (frame === undefined) {
      return undefined;
    }
    const reads = this.#reads.get(frame) ?? new Reads((asked) => this.evaluate(frame, asked, z.unknown()));
    this.#reads.set(frame, reads);
    return schema.safeParse(await reads.add(expression)).data;
  }

  /** A frame cannot tell from the inside that its parent has hidden it. */
  async isHidden({ id, top }: Frame): Promise<boolean> {
    const ask = async (): Promise<boolean> => {
      const { backendNodeId } = await this.session.send("DOM.getFrameOwner", { frameId: id });
      const { objectId } = (await this.session.send("DOM.resolveNode", { backendNodeId })).object;
      const functionDeclaration = "function () { return this.checkVisibility({ visibilityProperty: true }) }";
      const { result } = await this.session.send("Runtime.callFunctionOn", { objectId, functionDeclaration });
      return result.value === false;
    };
    return !top && (await this.#answered(ask())) === true;
  }

  async moveMouse(x: number, y: number): Promise<void> {
    if (this.usable) {
      await this.#answered(this.session.send("Input.dispatchMouseEvent", { type: "mouseMoved", x, y }));
    }
  }

  async pressEnter(): Promise<void> {
    await this.#answered(this.page.keyboard.press("Enter"));
  }

  /** Where no answer comes, a script is spinning: it is stopped, so that the rest of the page can still be read. */
  async #answered<Value>(request: Promise<Value>): Promise<Value | undefined> {
    const reply = request.catch(() => undefined);
    while (!(await settlesWithin(ANSWER_MS, reply))) {
      if (!this.usable) {
        return undefined;
      }
      this.#interruption ??= this.#interrupt();
      await this.#interruption;
      if (!this.usable) {
        return undefined;
      }
    }
    return reply;
  }

  async #interrupt(): Promise<void> {
    this.hangs += 1;
    await settlesWithin(1000, this.session.send("Runtime.terminateExecution"));
    this.#interruption = undefined;
  }

  async #listen(): Promise<void> {
    const { session } = this;
    const topId = (await session.send("Page.getFrameTree")).frameTree.frame.id;
    session.on("Runtime.executionContextCreated", ({ context: { id, origin, auxData } }) => {
      if (auxData?.isDefault) {
        this.#frames.set(id, { id: String(auxData.frameId), contextId: id, origin, top: auxData.frameId === topId });
        this.documents += 1;
      }
    });
    session.on("Runtime.executionContextDestroyed", ({ executionContextId }) =>
      this.#frames.delete(executionContextId),
    );
    session.on("Runtime.executionContextsCleared", () => this.#frames.clear());
    session.on("Runtime.bindingCalled", ({ name, payload }) => name === BINDING && this.#receive(payload));
    session.on("Fetch.requestPaused", ({ requestId, frameId, request }) => {
      const decided =
        frameId !== topId || this.mayNavigate(request.url)
          ? session.send("Fetch.continueRequest", { requestId })
          : session.send("Fetch.failRequest", { requestId, errorReason: "Aborted" });
      decided.catch(() => undefined);
    });
    await Promise.all([
      session.send("Runtime.enable"),
      session.send("Runtime.addBinding", { name: BINDING }),
      session.send("DOMStorage.enable"),
      session.send("Fetch.enable", { patterns: [{ resourceType: "Document" }] }),
    ]);
  }

  #receive(payload: string): void {
    try {
      const { kind, detail } = reportSchema.parse(JSON.parse(payload));
      this.#reports.emit(`report ${kind}`, detail);
    } catch {
      // The page can call the binding too.
    }
  }
}
