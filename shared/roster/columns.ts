export type Column = "id" | "firstName" | "lastName" | "name" | "emails" | "phones" | "ibans" | "taxCodes";

const WHOSE = "(?:customer|client|cliente|delcliente|user|utente)?";
const WHICH =
  "(?:home|work|office|business|personal|private|primary|secondary|main|other|alt|alternate|alternative|contact|" +
  "casa|lavoro|ufficio|aziendale|personale|principale|secondari[oa]|alternativ[oa]|altr[oa]|abitazione)?";
const NUMBER = "(?:numbers?|numero|numerodi|num|nr|no|n)?";

function heading(words: string): RegExp {
  return new RegExp(`^${WHOSE}(?:${words})${WHOSE}$`);
}

/** Against a heading's letters alone, in lower case: "E-mail 2" is `email`. */
const HEADINGS: readonly (readonly [Column, RegExp])[] = [
  [
    "id",
    heading("id|ndg|identifier|identificativo|(?:customer|client)(?:number|no|code|ref)|(?:codice|cod|numero)cliente"),
  ],
  ["firstName", heading("firstnames?|first|givennames?|forenames?|fname|nome|nomedibattesimo")],
  ["lastName", heading("lastname|last|surname|familyname|lname|cognome")],
  [
    "name",
    heading("name|fullname|nominativo|nomee?cognome|cognomee?nome|nomecompleto|name(?:and)?surname|intestatario"),
  ],
  ["emails", heading(`${WHICH}(?:indirizzo(?:di)?)?(?:e?mails?|postaelettronica|pec)(?:pec|address(?:es)?)?${WHICH}`)],
  [
    "phones",
    heading(
      `${WHICH}${NUMBER}(?:recapito(?:telefonico)?|(?:phones?|telephone|tel|telefon[oi]|mobile|cell|cellulare|` +
        `landline|fisso){1,2})${NUMBER}${WHICH}`,
    ),
  ],
  ["ibans", heading("(?:codice)?ibans?(?:code|number)?")],
  ["taxCodes", heading("tax(?:codes?|id|number)|fiscalcode|cod(?:ice)?fisc(?:ale)?|cf|partitaiva|piva|vat(?:number)?")],
];

/** Headings that mean the id only where no other does. */
const POSSIBLE_ID = /^(?:codice|code|cod|matricola|ref|reference)$/;

export const IDENTIFIER_COLUMNS: readonly Column[] = ["emails", "phones", "ibans", "taxCodes"];

export const EXPECTED_COLUMNS =
  "id, first_name and last_name (or name), and at least one of email, phone, iban and tax_code";

/** What each heading means, if anything. */
export function columnsOf(headings: readonly string[]): (Column | undefined)[] {
  const keys = headings.map((text) =>
    text
      .replace(/(?<=\S)\s*\(.*\)/, "")
      .normalize("NFKD")
      .toLowerCase()
      .replace(/[^a-z]/g, ""),
  );
  const columns = keys.map((key) => HEADINGS.find(([, pattern]) => pattern.test(key))?.[0]);
  return columns.map((column, at) => {
    if (column === undefined && !columns.includes("id") && POSSIBLE_ID.test(keys[at] ?? "")) {
      return "id";
    }
    // Beside "Surname", "Name" is the first name.
    return column === "name" && columns.includes("lastName") && !columns.includes("firstName") ? "firstName" : column;
  });
}

export function isHeader(columns: readonly (Column | undefined)[]): boolean {
  return columns.includes("id") && IDENTIFIER_COLUMNS.some((column) => columns.includes(column));
}
