import { html } from "hono/html";
import { listDeadLetters, settleDeadLetter, steerNode, systemStatus } from "../api/system.ts";
import { listAudit } from "../api/tokens.ts";
import { action, badge, count, pager, table, when } from "./parts.ts";
import type { ConsoleRouter, Render } from "./router.ts";

const PATH = "/console/system";

const systemPage: Render = async ({ query, call }) => {
  const { problems, nodes, consumers } = await systemStatus.invoke({}, call);
  const letters = await listDeadLetters.invoke(query, call);
  const nodeRows = nodes.map(({ id, region, state, leases, jobs, lastSeen }) => [
    id,
    region,
    badge(state, state === "active" ? "good" : state === "stale" ? "bad" : "plain"),
    leases,
    jobs,
    when(lastSeen),
    state === "drained"
      ? action(`${PATH}/nodes/${id}/activate`, "Activate")
      : action(`${PATH}/nodes/${id}/deactivate`, "Drain"),
  ]);
  const letterRows = letters.items.map(({ id, at, consumer, reason }) => [
    when(at),
    consumer,
    reason,
    html`<div class="actions">
      ${action(`${PATH}/dead-letters/${id}/retry`, "Retry")}
      ${action(`${PATH}/dead-letters/${id}/drop`, "Drop", { confirm: "Drop this message for good?" })}
    </div>`,
  ]);
  const lagHeadings = ["Consumer", "Stream", "#Pending", "#In flight", "#Redelivered"];
  const lagRows = (chosen: typeof consumers): string[][] =>
    chosen.map(({ name, stream, pending, inFlight, redelivered }) => [
      name,
      stream,
      ...[pending, inFlight, redelivered].map(count),
    ]);
  const busy = consumers
    .filter(({ pending, inFlight }) => pending + inFlight > 0)
    .sort((a, b) => b.pending - a.pending);
  return {
    title: "System",
    section: "system",
    body: html`
      <h1>System</h1>
      ${problems.length === 0 && html`<p class="notice good">Healthy: every service runs, and every region has a node.</p>`}
      ${problems.map((problem) => html`<p class="notice bad">${problem}</p>`)}
      <h2>Nodes</h2>
      ${table("Nodes", ["Node", "Region", "State", "#Leases", "#Jobs", "Last heartbeat", "Action"], nodeRows, "No node has sent a heartbeat.")}
      <h2>Dead letters</h2>
      ${table("Dead letters", ["At", "Consumer", "Reason", "Action"], letterRows, "None: no service has given up on a message.")}
      ${pager(PATH, query, letters.next)}
      <h2>Consumer lag</h2>
      ${table("Consumers with work", lagHeadings, lagRows(busy), "None: every consumer has caught up.")}
      <details><summary>All ${consumers.length} consumers</summary>${table("All consumers", lagHeadings, lagRows(consumers), "")}</details>`,
  };
};

const auditPage: Render = async ({ query, call }) => {
  const { items, next } = await listAudit.invoke(query, call);
  const rows = items.map(({ at, who, address, action, tenant, detail }) => [
    when(at),
    html`${who}<br><span class="hint">${address}</span>`,
    action,
    tenant ?? "–",
    html`<span class="url">${detail}</span>`,
  ]);
  return {
    title: "Audit log",
    section: "audit",
    body: html`
      <h1>Audit log</h1>
      <p class="lead">Who exported or changed what, through the console or the API.</p>
      ${table("Audit log", ["At", "Token", "Action", "Tenant", "Detail"], rows, "Nothing has been exported or changed yet.")}
      ${pager("/console/audit", query, next)}`,
  };
};

export function systemPages(router: ConsoleRouter): void {
  router.page(PATH, systemPage);
  router.page("/console/audit", auditPage);
  router.form(`${PATH}/nodes/:id/:action`, systemPage, async ({ params, call }) => {
    await steerNode.invoke(params, call);
    return { goTo: PATH };
  });
  router.form(`${PATH}/dead-letters/:id/:action`, systemPage, async ({ params, call }) => {
    await settleDeadLetter.invoke(params, call);
    return {
      goTo: PATH,
      notice: params.action === "retry" ? "Sent again. It leaves this list once handled." : "Dropped.",
    };
  });
}
