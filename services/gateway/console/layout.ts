import { html } from "hono/html";
import type { Caller } from "../access/tokens.ts";
import type { Markup } from "./parts.ts";

export type Section = "sites" | "tenants" | "deliveries" | "system" | "audit";

export interface Page {
  readonly title: string;
  readonly section?: Section;
  readonly body: Markup;
}

/** No inline script or style, so text from a scanned site could do nothing even if it got past the escaping. */
export function policy(frameAncestors: string): string {
  const own = ["script-src", "style-src", "img-src", "connect-src", "form-action"].map((kind) => `${kind} 'self'`);
  return ["default-src 'none'", ...own, "base-uri 'none'", `frame-ancestors ${frameAncestors}`].join("; ");
}

export function document(title: string, bodyClass: string, body: Markup): Markup {
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Spoor</title>
  <link rel="icon" href="/assets/icon.svg">
  <link rel="stylesheet" href="/assets/console.css">
  <script src="/assets/console.js" defer></script>
</head>
<body class="${bodyClass}">${body}</body>
</html>`;
}

function navigation({ name, tenant }: Caller, current: Section | undefined): Markup {
  const links: [Section, string, string][] = [
    ["sites", "/console", "Sites"],
    ["tenants", tenant === undefined ? "/console/tenants" : `/console/tenants/${tenant}`, "Sweeps"],
    ["deliveries", "/console/deliveries", "Reports"],
    ["audit", "/console/audit", "Audit log"],
  ];
  if (tenant === undefined) {
    links.push(["system", "/console/system", "System"]);
  }
  return html`
    <nav aria-label="Main">
      ${links.map(([section, href, text]) => html`<a href="${href}" aria-current="${section === current ? "page" : "false"}">${text}</a>`)}
    </nav>
    <form method="post" action="/console/sign-out">
      <span title="Token ${name}">${tenant ?? "Operator"}</span> <button class="quiet">Sign out</button>
    </form>`;
}

export function frame(page: Page, caller?: Caller, news: { notice?: string; error?: string } = {}): Markup {
  return document(
    page.title,
    "console",
    html`
    <a class="skip" href="#main">Skip to the content</a>
    <header>
      <a class="brand" href="/"><img src="/assets/icon.svg" alt="" width="24" height="24">Spoor</a>
      ${caller && navigation(caller, page.section)}
    </header>
    <main id="main">
      ${news.notice && html`<p class="notice good" role="status">${news.notice}</p>`}
      ${news.error && html`<p class="notice bad" role="alert">${news.error}</p>`}
      ${page.body}
    </main>`,
  );
}
