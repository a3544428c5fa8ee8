import fc from "fast-check";
import { expect, test } from "vitest";
import { confidencesIn, customer, indexOf } from "../support/documents.ts";

const runs = { seed: 20_240_601, numRuns: 1500 };
const FIRST_NAMES = ["Niccolò", "Sofia", "Maria Grazia", "Łucja", "Ștefan", "Zoë", "Gian-Luca"];
const SURNAMES = ["D'Angelo", "Fiorini", "De Luca", "Müller", "Rossi"];

// Six namesakes of each name, so that only an identifier can tell them apart.
const people = Array.from({ length: 210 }, (_, at) =>
  customer(`C${at}`, {
    firstName: FIRST_NAMES[at % 7],
    lastName: SURNAMES[at % 5],
    emails: [`posta.${at}x@mail.example.com`],
    phones: [`+39${at % 2 ? "347" : "021"}${1_234_567 + at * 9973}`],
    ibans: [`IT60X05428111010${String(at * 37).padStart(11, "0")}`],
    taxCodes: [`RSSMRA80A01H${100 + at}U`],
  }),
);
const index = indexOf(people);
const person = fc.constantFrom(...people);
const oneOf = (...forms) => fc.constantFrom(...forms);
const same = (text) => text;
const hex = (character) => character.charCodeAt(0).toString(16).padStart(4, "0");

const casing = oneOf(
  same,
  (text) => text.toUpperCase(),
  (text) => text.toLowerCase(),
);
const encoding = oneOf(
  same,
  (text) => text.replaceAll(" ", "\u00a0").replaceAll("'", "’").replaceAll("fi", "ﬁ"),
  (text) => text.normalize("NFD"),
  (text) => [...text].join("\u200b"),
  (text) => text.replace(/[^\n]/g, (character) => `&#x${hex(character)};`),
  (text) => text.replace(/[^\w\n]/g, (character) => `\\u${hex(character)}`),
  (text) => text.replace(/[!-~]/g, (character) => String.fromCharCode(character.charCodeAt(0) + 0xfee0)),
);
const spelling = oneOf(
  same,
  (part) => part.normalize("NFD").replace(/\p{M}/gu, "").replace("Ł", "L"),
  (part) => part.replace("ò", "o'").replace("D'", "D "),
  (part) => [...part].join(" "),
  (part) => part.replace(/(?<=\p{L})\p{Ll}{2}$/u, "-\n$&"),
);

function grouped(separators) {
  return fc
    .tuple(fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 1 }), separators)
    .map(([sizes, separator]) => (value) => {
      const groups = [];
      for (let at = 0; at < value.length; at += groups.at(-1).length) {
        groups.push(value.slice(at, at + Math.max(groups.length === 0 ? 2 : 1, sizes[groups.length % sizes.length])));
      }
      return groups.join(separator);
    });
}

const name = fc.tuple(spelling, casing, fc.boolean(), oneOf(" ", ", ", "\t", "\n", " detto il Rosso ")).map(
  ([spell, cased, isReversed, between]) =>
    ({ firstName, lastName }) =>
      cased((isReversed ? [lastName, firstName] : [firstName, lastName]).map(spell).join(between)),
);
const phone = fc
  .tuple(
    oneOf("", "+39", "+39 ", "0039", "0039-", "(+39) ", "39", "tel"),
    grouped(oneOf("", " ", ".", "-", "/", " - ")),
  )
  .map(
    ([prefix, group]) =>
      ({ phones }) =>
        prefix + group(phones[0].slice(3)),
  );
const email = fc
  .tuple(
    oneOf("@", " @ ", "[at]", " (at) ", " at ", " chiocciola ", "{@}"),
    oneOf(".", "[.]", " [dot] ", "(punto)", " dot "),
    casing,
  )
  .map(
    ([at, dot, cased]) =>
      ({ emails }) =>
        cased(emails[0].replaceAll(".", dot).replace("@", at)),
  );
const code = (list) =>
  fc.tuple(grouped(oneOf("", " ", "-")), casing).map(
    ([group, cased]) =>
      (who) =>
        cased(group(who[list][0])),
  );
const identifiers = { phone, email, iban: code("ibans"), taxCode: code("taxCodes") };
const fields = { name, ...identifiers };

const filler = fc
  .array(oneOf("verbale", "del", "12/03/2024,", "€ 1.250,00;", "info@example.org", "Rossi", "prot. 4471,", "\n"), {
    maxLength: 8,
  })
  .map((words) => `; ${words.join(" ")}; `);

test("any formatting of two fields of a planted record is found, and nobody else", () => {
  const pair = fc
    .shuffledSubarray(Object.values(fields), { minLength: 2, maxLength: 2 })
    .chain((two) => fc.tuple(...two));
  fc.assert(
    fc.property(person, pair, encoding, filler, (who, [one, other], encode, words) => {
      const text = words + encode(one(who)) + words + encode(other(who)) + words;
      expect(confidencesIn(text, index), JSON.stringify(text)).toEqual({ [who.id]: "high" });
    }),
    runs,
  );
});

test("one field alone has its own confidence", () => {
  const expected = { phone: "low", email: "medium", iban: "medium", taxCode: "medium" };
  const field = oneOf(...Object.keys(fields)).chain((kind) => fc.tuple(fc.constant(kind), fields[kind]));
  fc.assert(
    fc.property(person, field, encoding, (who, [kind, write], encode) => {
      const text = `Dato: ${encode(write(who))}; fine`;
      expect(confidencesIn(text, index), JSON.stringify(text)).toEqual(
        kind === "name" ? {} : { [who.id]: expected[kind] },
      );
    }),
    runs,
  );
});

test("a value with one more character at either end is nobody's", () => {
  const value = oneOf(
    (who) => who.phones[0].slice(3),
    (who) => who.emails[0],
    (who) => who.ibans[0],
    (who) => who.taxCodes[0],
  );
  fc.assert(
    fc.property(person, name, value, fc.nat(9), fc.boolean(), (who, writeName, write, digit, isBefore) => {
      const text = `${writeName(who)}: ${isBefore ? digit + write(who) : write(who) + digit}`;
      expect(confidencesIn(text, index), JSON.stringify(text)).toEqual({});
    }),
    runs,
  );
});

test("after any additions, replacements and removals the index finds just what a map would", () => {
  const change = fc.tuple(fc.nat(40), fc.option(fc.nat(4), { freq: 3 }));
  const addressOf = (id, version) => `p${id}v${version}@example.com`;
  const everyAddress = Array.from({ length: 41 * 5 }, (_, at) => addressOf(Math.floor(at / 5), at % 5)).join("\n");
  fc.assert(
    fc.property(fc.array(change, { maxLength: 300, size: "max" }), (changes) => {
      const changing = indexOf([]);
      const model = new Map();
      for (const [id, version] of changes) {
        if (version === null) {
          expect(changing.remove(`è${id}`)).toBe(model.delete(`è${id}`));
        } else {
          changing.set(`è${id}`, changing.fingerprinter.record(customer("", { emails: [addressOf(id, version)] })));
          model.set(`è${id}`, addressOf(id, version));
        }
      }
      const current = new Set(model.values());
      const outdated = everyAddress.split("\n").filter((address) => !current.has(address));
      expect(changing.size).toBe(model.size);
      expect(Object.keys(confidencesIn([...current].join("\n"), changing))).toEqual([...model.keys()]);
      expect(confidencesIn(outdated.join("\n"), changing)).toEqual({});
    }),
    { ...runs, numRuns: 50 },
  );
});
