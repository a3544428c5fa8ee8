const pages: Readonly<Record<string, string>> = {
  "/": "Hand-made lamps",
  "/lamps": "Our lamps",
  "/offers": "Winter offers",
  "/about": "About the workshop",
};

const banner = {
  categories: { necessary: { enabled: true, readOnly: true }, analytics: {} },
  language: {
    default: "en",
    translations: {
      en: {
        consentModal: {
          title: "This shop uses cookies",
          description: "May we measure how the shop is used?",
          acceptAllBtn: "Accept all",
          acceptNecessaryBtn: "Reject all",
        },
        preferencesModal: { sections: [] },
      },
    },
  },
};

/** The advertising tag, which is the fault: every page loads it, whatever the visitor has chosen. */
export const advertisingTag = `document.cookie = "_fbp=fb.1.${Date.now()}.1; path=/; max-age=7776000";`;

/** A shop with a real consent platform. Its analytics wait for consent, as they should. */
export function shopPage(path: string, tagUrl: string): string | undefined {
  const title = pages[path];
  const links = Object.entries(pages).map(([href, text]) => `<a href="${href}">${text}</a>`);
  return (
    title &&
    `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>${title} · Sample shop</title>
<link rel="stylesheet" href="/cookieconsent.css">
<style>
  body { margin: 0; font: 18px/1.5 Georgia, serif; background: #fbf6ec; color: #33291a }
  nav { display: flex; gap: 2rem; padding: 1.2rem 4rem; background: #33291a }
  nav a { color: #f5d78e }
  main { padding: 3rem 4rem }
</style>
<script src="${tagUrl}"></script>
<nav>${links.join("")}</nav>
<main><h1>${title}</h1><p>A sample shop for Spoor's demo. It sells nothing.</p></main>
<script type="text/plain" data-category="analytics">document.cookie = "_ga=GA1.1.1.1; path=/; max-age=31536000";</script>
<script src="/cookieconsent.umd.js"></script>
<script>CookieConsent.run(${JSON.stringify(banner)});</script>`
  );
}
