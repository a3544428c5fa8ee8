import { html } from "hono/html";

/** Escaped markup. Every value put into an `html` template is escaped unless it is itself one. */
export type Markup = ReturnType<typeof html>;
export type Tone = "good" | "warn" | "bad" | "plain";
type Cell = Markup | string | number | null | undefined | false;

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function when(time: string | null | undefined): Markup {
  return time ? html`<time datetime="${time}">${time.slice(0, 16).replace("T", " ")} UTC</time>` : html`–`;
}

export function badge(text: string | number, tone: Tone): Markup {
  return html`<span class="badge ${tone}">${text}</span>`;
}

export function riskTone(score: number): Tone {
  return score === 0 ? "good" : score < 40 ? "warn" : "bad";
}

export function withQuery(path: string, query: Record<string, string | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given)}`;
}

/** A heading that starts with `#` is a column of numbers. On a phone each row becomes a card, labelled by these. */
export function table(
  caption: string,
  headings: readonly string[],
  rows: readonly Cell[][],
  whenEmpty: string,
): Markup {
  if (rows.length === 0) {
    return html`<p class="empty">${whenEmpty}</p>`;
  }
  const columns = headings.map((text) => ({
    label: text.replace(/^#/, ""),
    kind: text.startsWith("#") ? "number" : "",
  }));
  const cell = (content: Cell, index: number): Markup =>
    html`<td class="${columns[index]?.kind}" data-label="${columns[index]?.label}"><div>${content}</div></td>`;
  return html`
    <table aria-label="${caption}">
      <thead><tr>${columns.map(({ label, kind }) => html`<th scope="col" class="${kind}">${label}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>`)}</tbody>
    </table>`;
}

export function pager(path: string, query: Record<string, string | undefined>, next: string | undefined): Markup {
  return html`<p class="actions">
    ${query.after && html`<a href="${withQuery(path, { ...query, after: undefined })}">First page</a>`}
    ${next && html`<a href="${withQuery(path, { ...query, after: next })}">Next page</a>`}
  </p>`;
}

export function figures(items: readonly [label: string, value: Cell][]): Markup {
  return html`<dl class="figures">${items.map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}

/** A button that posts by itself. With `confirm`, the browser asks first. */
export function action(
  path: string,
  text: string,
  options: { confirm?: string; fields?: Record<string, string> } = {},
): Markup {
  const fields = Object.entries(options.fields ?? {});
  return html`<form method="post" action="${path}" data-confirm="${options.confirm}">
    ${fields.map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)}
    <button class="quiet">${text}</button>
  </form>`;
}

export function options(choices: Readonly<Record<string, string>>, chosen: string | undefined): Markup {
  return html`${Object.entries(choices).map(
    ([value, text]) => html`<option value="${value}" ${value === chosen && "selected"}>${text}</option>`,
  )}`;
}

/** A region that the page's script refreshes for as long as `running` holds. */
export function live(running: boolean, content: Markup): Markup {
  return html`<div id="live" data-running="${String(running)}">${content}</div>`;
}
