import { html } from "hono/html";
import { counted } from "../../../shared/counting.ts";
import { InputError } from "../../../shared/errors.ts";
import type { AlertRecord, AlertState } from "../../../streams/alert.ts";
import { exportAlerts, listSources, listTenantAlerts, recheck, triage } from "../api/alerts.ts";
import { action, badge, count, type Markup, options, pager, table, when, withQuery } from "./parts.ts";
import type { Act, ConsoleRouter, Render, View } from "./router.ts";

const stateWords: Record<AlertState, string> = {
  open: "Open",
  acknowledged: "Acknowledged",
  "false-positive": "False positive",
  resolved: "Resolved",
};

function pathOf({ params }: View): string {
  return `/console/tenants/${params.tenant}/alerts`;
}

function stateTabs(path: string, { state, source }: Record<string, string>): Markup {
  const tabs = Object.entries({ "": "All", ...stateWords });
  return html`<nav class="tabs" aria-label="State">${tabs.map(
    ([value, text]) =>
      html`<a href="${withQuery(path, { source, state: value })}" aria-current="${value === (state ?? "") ? "page" : "false"}">${text}</a>`,
  )}</nav>`;
}

const sourcesPage: Render = async (view) => {
  const { params, query, call } = view;
  const { items, next } = await listSources.invoke({ ...query, ...params }, call);
  const path = pathOf(view);
  const rows = items.map(({ source, alerts, open, acknowledged, high, lastSeen }) => [
    html`<a class="url" href="${withQuery(`${path}/source`, { source, state: query.state })}">${source}</a>`,
    open > 0 ? badge(count(open), "bad") : "0",
    ...[acknowledged, high, alerts].map(count),
    when(lastSeen),
  ]);
  const headings = ["Source", "#Open", "#Acknowledged", "#High confidence", "#All", "Last seen"];
  const empty = query.state
    ? "No source has an alert in this state."
    : "No alert so far. They appear here once a sweep finds a customer's data.";
  return {
    title: "Alerts",
    section: "tenants",
    body: html`
      <p class="crumbs"><a href="/console/tenants/${params.tenant}">${params.tenant}</a></p>
      <div class="title"><h1>Alerts by source</h1><a href="${withQuery(`${path}/export`, { state: query.state })}">Export as CSV</a></div>
      ${stateTabs(path, query)}
      ${table("Sources", headings, rows, empty)}
      ${pager(path, query, next)}`,
  };
};

function alertRow(alert: AlertRecord, ticked: readonly unknown[]): Markup[] {
  const { id, customerId, confidence, excerpt, location, state, notes } = alert;
  return [
    html`<label class="tick"><input type="checkbox" name="ids" value="${id}" ${ticked.includes(id) && "checked"}>${customerId}</label>`,
    badge(confidence, confidence === "high" ? "bad" : "warn"),
    html`<code>${excerpt}</code><br><span class="hint">${location}</span>`,
    html`${stateWords[state]}${notes.slice(-3).map(({ by, text }) => text && html`<br><span class="hint">${by}: ${text}</span>`)}`,
    when(alert.firstSeen),
  ];
}

const sourcePage: Render = async (view) => {
  const { params, query, field, form, call } = view;
  const { source } = query;
  if (source === undefined) {
    throw new InputError("Choose a source from the list of alerts.");
  }
  const [summary] = (await listSources.invoke({ ...params, source }, call)).items;
  const { items, next } = await listTenantAlerts.invoke({ ...query, ...params, limit: 100 }, call);
  const path = pathOf(view);
  const rows = items.map((alert) => alertRow(alert, form.getAll("ids")));
  const all = counted(summary?.alerts ?? 0, "alert");
  return {
    title: "Alerts of one source",
    section: "tenants",
    body: html`
      <p class="crumbs"><a href="/console/tenants/${params.tenant}">${params.tenant}</a> › <a href="${path}">Alerts</a></p>
      <h1 class="url small">${source}</h1>
      <div class="actions">
        <span>${all}, ${count(summary?.open ?? 0)} open. Last seen ${when(summary?.lastSeen)}.</span>
        ${action(withQuery(`${path}/recheck`, query), "Recheck now")}
        <a href="${withQuery(`${path}/export`, { source, state: query.state })}">Export as CSV</a>
      </div>
      ${stateTabs(`${path}/source`, query)}
      <form method="post" action="${withQuery(`${path}/source`, query)}">
        <div class="card row">
          <label>Mark as <select name="state">${options({ "": "(leave as it is)", ...stateWords }, field("state"))}</select></label>
          <label class="wide">Note <input name="note" maxlength="500" value="${field("note")}"></label>
          <button name="scope" value="ticked">Apply to ticked</button>
          <button name="scope" value="all" class="quiet" data-confirm="Apply this to all ${all} of this source, whatever their state?">Apply to all ${count(summary?.alerts ?? 0)}</button>
        </div>
        ${table("Alerts", ["Customer", "Confidence", "Masked evidence", "State", "First seen"], rows, "No alert of this source is in this state.")}
      </form>
      ${pager(`${path}/source`, query, next)}`,
  };
};

const applyTriage: Act = async (view) => {
  const { params, query, field, form, call } = view;
  const chosen = field("scope") === "all" ? { source: query.source } : { ids: form.getAll("ids") };
  if (chosen.ids?.length === 0) {
    throw new InputError("Tick at least one alert, or apply the change to all of them.");
  }
  if (field("state") === undefined && field("note") === undefined) {
    throw new InputError("Choose a state, write a note, or both.");
  }
  const { changed } = await triage.invoke({ ...params, ...chosen, state: field("state"), note: field("note") }, call);
  return { goTo: withQuery(`${pathOf(view)}/source`, query), notice: `Changed ${counted(changed, "alert")}.` };
};

export function alertPages(router: ConsoleRouter): void {
  const path = "/console/tenants/:tenant/alerts";
  router.page(path, sourcesPage);
  router.page(`${path}/source`, sourcePage);
  router.page(`${path}/export`, ({ params, query, call }) => exportAlerts.invoke({ ...query, ...params }, call));
  router.form(`${path}/source`, sourcePage, applyTriage);
  router.form(`${path}/recheck`, sourcePage, async ({ params, query, call }) => {
    const { tenant, id } = await recheck.invoke({ ...params, source: query.source }, call);
    return { goTo: `/console/tenants/${tenant}/sweeps/${id}` };
  });
}
