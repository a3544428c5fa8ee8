// Everyone here is invented.
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { inventWords, seeded, skewedPick, times } from "./words.ts";

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const FIRST_NAMES = inventWords(2, 600, 2).map(capital);
const SURNAMES = inventWords(3, 40_000, 3).map(capital);
const DOMAINS = ["example.com", "example.org", "posta.example", "mail.example.net"];
const FIRST_STRANGER = 50_000_000;
const ROWS_A_WRITE = 1000;

/** Names repeat; e-mail addresses and phones do not. A roster of N has the first N. */
export function person(number) {
  const below = seeded(number);
  const firstName = skewedPick(FIRST_NAMES, below);
  const lastName = skewedPick(SURNAMES, below);
  return {
    id: `C${number}`,
    firstName,
    lastName,
    name: `${firstName} ${lastName}`,
    email: `${firstName}.${lastName}${number.toString(36)}@${DOMAINS[below(DOMAINS.length)]}`.toLowerCase(),
    phone: String(3_300_000_000 + ((number * 7919) % 100_000_000)),
  };
}

/** Somebody who is in no roster. */
export function stranger(number) {
  return person(FIRST_STRANGER + number);
}

export function contactCells({ name, email, phone }) {
  return [name, email, `${phone.slice(0, 3)} ${phone.slice(3, 6)} ${phone.slice(6)}`];
}

export async function writeRoster(folder, count) {
  function* text() {
    yield "id,first_name,last_name,email,phone\n";
    for (let first = 0; first < count; first += ROWS_A_WRITE) {
      yield times(Math.min(ROWS_A_WRITE, count - first), (at) => person(first + at))
        .map(({ id, firstName, lastName, email, phone }) => `${id},${firstName},${lastName},${email},${phone}\n`)
        .join("");
    }
  }
  const path = join(folder, `roster-${count}.csv`);
  await pipeline(text, createWriteStream(path));
  return path;
}
