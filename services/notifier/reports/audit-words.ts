import { counted } from "../../../shared/counting.ts";
import type { Language } from "../../../shared/reports/locale.ts";

const english = {
  title: (domain: string) => `Cookie audit of ${domain}`,
  subject: (domain: string) => `${domain} got worse`,
  change: (domain: string, before: number, now: number, findings: number) =>
    `Since its last scan, ${domain} has ${counted(findings, "new finding", "new findings")}. Its risk score was ${before} and is now ${now}, out of 100.`,
  attached: "The attached PDF has the audit.",
  figures: { risk: "Risk score", findings: "Findings", cookies: "Cookies", pages: "Pages visited" },
  findingColumns: { severity: "Severity", finding: "Finding and evidence", remedy: "What to do" },
  isNew: "new",
  severity: { high: "high", medium: "medium", low: "low" },
  cookieColumns: ["Cookie", "Domain", "Category", "Before a choice", "After refusal", "After consent"],
  category: {
    necessary: "necessary",
    preferences: "preferences",
    analytics: "analytics",
    marketing: "marketing",
    uncategorized: "uncategorized",
  },
  present: "set",
  violation: "SET",
  cookieLegend: "Capitals mark a cookie that needs consent and was set without it.",
  more: (rows: number) => `The full report lists ${rows} more.`,
  limits: "Limits of this scan",
  screenshot: "The entry page",
};

const italian: typeof english = {
  title: (domain) => `Verifica dei cookie di ${domain}`,
  subject: (domain) => `${domain} è peggiorato`,
  change: (domain, before, now, findings) =>
    `Dall'ultima scansione ${domain} presenta ${counted(findings, "nuovo rilievo", "nuovi rilievi", "it")}. Il punteggio di rischio era ${before} ed è ora ${now}, su 100.`,
  attached: "La verifica è nel PDF allegato. Le descrizioni dei rilievi sono in inglese.",
  figures: { risk: "Punteggio di rischio", findings: "Rilievi", cookies: "Cookie", pages: "Pagine visitate" },
  findingColumns: { severity: "Gravità", finding: "Rilievo e riscontri", remedy: "Che cosa fare" },
  isNew: "nuovo",
  severity: { high: "alta", medium: "media", low: "bassa" },
  cookieColumns: ["Cookie", "Dominio", "Categoria", "Prima della scelta", "Dopo il rifiuto", "Dopo il consenso"],
  category: {
    necessary: "necessari",
    preferences: "preferenze",
    analytics: "statistiche",
    marketing: "marketing",
    uncategorized: "non classificati",
  },
  present: "sì",
  violation: "SÌ",
  cookieLegend: "In maiuscolo i cookie che richiedono il consenso e sono stati impostati senza.",
  more: (rows) => `Il rapporto completo ne elenca altri ${rows}.`,
  limits: "Limiti di questa scansione",
  screenshot: "La pagina iniziale",
};

export const auditWords: Readonly<Record<Language, typeof english>> = { en: english, it: italian };
