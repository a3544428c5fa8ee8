import { type CountryCode, isSupportedCountry, parsePhoneNumberFromString } from "libphonenumber-js/max";
import { InputError } from "../errors.ts";
import { destroyed, Refusal, restoreDigits } from "./values.ts";

export function parseRegion(region: string): CountryCode {
  const code = region.toUpperCase();
  if (!isSupportedCountry(code)) {
    throw new InputError(`${region} is not a phone region. Give a country's two-letter code, such as IT or GB.`);
  }
  return code;
}

const ITALIAN = /^(\+39|0039|39)?(3[1-9]\d{8}|0[1-9]\d{4,9})$/;
const EXTENSION = /\b(?:int(?:erno)?|ext(?:ension)?|x)\.? ?\d{1,5}\b/gi;
/** From the surest sign of a second number to the least sure. */
const BETWEEN_NUMBERS = [/[;|\n]/, /,| (?:e|o|and|or) /i, / [/-] /, /\//, /-/, / (?=\+)/, / /];

function toE164(written: string, region: CountryCode): string | undefined {
  const number = restoreDigits(written.trim(), "phone")
    .replace(EXTENSION, "")
    .replace(/(?<!39\W*)\(0\)/, "")
    .replace(/[^\d+]/g, "");
  if (/^\d{5,}0{6}$/.test(number) && number === written) {
    // What 3.93409E+11 becomes once it is saved and opened again.
    throw destroyed("phone");
  }
  // libphonenumber would take most of the time that a large roster needs, so the usual forms skip it.
  const [, prefix, national] = ITALIAN.exec(number) ?? [];
  if (national !== undefined && (region === "IT" ? !/^390\d{6,7}$/.test(number) : /^[+0]/.test(prefix ?? ""))) {
    return `+39${national}`;
  }
  // A spreadsheet drops a plus sign or a leading zero.
  const guesses = /^[+0]/.test(number) ? [number] : [number, `+${number}`, `0${number}`];
  const parsed = guesses.flatMap(
    (guess) => parsePhoneNumberFromString(guess, { defaultCountry: region, extract: false }) ?? [],
  );
  // A number that names its country may be in a range newer than the library's tables.
  const phone = parsed.find((guess) => guess.isValid()) ?? (number.startsWith("+") ? parsed[0] : undefined);
  return phone?.isPossible() ? phone.number : undefined;
}

function split(text: string, region: CountryCode, separators: readonly RegExp[]): string[] | undefined {
  const whole = /[;|\n]/.test(text) ? undefined : toE164(text, region);
  if (whole !== undefined) {
    return [whole];
  }
  for (const [at, separator] of separators.entries()) {
    const parts = text.split(separator).filter((part) => /\d/.test(part));
    if (separator.test(text) && parts.length > 0) {
      const phones = parts.map((part) => split(part, region, separators.slice(at + 1)));
      if (phones.every((found) => found !== undefined)) {
        return phones.flat();
      }
    }
  }
  return undefined;
}

/** Each phone in a cell, in E.164 form. */
export function phonesIn(cell: string, region: CountryCode): string[] {
  const phones = cell.length > 500 ? undefined : split(cell, region, BETWEEN_NUMBERS);
  if (phones === undefined) {
    throw new Refusal(`the phone is not a number in region ${region}. Check its digits, or add its country code`);
  }
  return phones;
}
