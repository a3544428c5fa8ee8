import { readFileSync } from "node:fs";
import { html, raw } from "hono/html";
import { packagePath } from "../../package.ts";

/** What the `html` tag makes. It escapes every value that it is given, which keeps a site's text from being markup. */
export type Markup = ReturnType<typeof html>;
type Cell = Markup | string | number | undefined;

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/** A whole document that loads nothing and runs nothing. */
export function page(title: string, body: Markup): string {
  const styles = readFileSync(packagePath("shared/scan/rendering/assets/report.css"), "utf8");
  return String(html`<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title>
    <style>${raw(styles)}</style>
  </head>
  <body>${body}</body>
</html>
`);
}

export function table(headings: readonly string[], rows: readonly (readonly Cell[])[], whenEmpty: string): Markup {
  if (rows.length === 0) {
    return html`<p class="muted">${whenEmpty}</p>`;
  }
  return html`<div class="scroll"><table>
    <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table></div>`;
}

export function longDate(iso: string): string {
  const format = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeStyle: "short", timeZone: "UTC" });
  return `${format.format(new Date(iso))} UTC`;
}
