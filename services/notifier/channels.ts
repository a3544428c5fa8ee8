import type { Agent } from "undici";
import type { CoreContext } from "../../shared/runtime/service.ts";
import type { Delivery } from "./deliveries.ts";
import { composeMail } from "./mail/compose.ts";
import { Press } from "./reports/press.ts";

/** The ways out. Their libraries load on first use, since most starts of the embedded system need none. */
export class Channels {
  readonly press = new Press();
  readonly #context: CoreContext;
  #agent: Promise<Agent> | undefined;

  constructor(context: CoreContext) {
    this.#context = context;
  }

  async send(delivery: Delivery): Promise<string> {
    const context = this.#context;
    if (delivery.channel === "mail") {
      const { post } = await import("./mail/post.ts");
      return post(delivery.id, await composeMail(delivery, this.press, context), context);
    }
    const { callWebhook } = await import("./webhooks.ts");
    this.#agent ??= import("../../shared/egress/agent.ts").then(({ guardedAgent }) => guardedAgent(context.guard));
    return callWebhook(delivery, await this.#agent, context);
  }

  async stop(): Promise<void> {
    await Promise.all([this.press.stop(), (await this.#agent)?.destroy()]);
  }
}
