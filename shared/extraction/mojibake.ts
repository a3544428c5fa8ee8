import iconv from "iconv-lite";

/** The UTF-8 of a Latin letter or an apostrophe, as Windows-1252 or Latin-1 shows it. */
const MISREAD = /[Â-Å][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ˜™š›œžŸ]|[ÃÅ][‘’“”•–—]|â[€\x80][˜™\x98\x99]/g;

function byteOf(character: string): number {
  return character <= "\xff" ? character.charCodeAt(0) : iconv.encode(character, "cp1252").readUInt8();
}

/** Databases and spreadsheets often hold Niccolò as NiccolÃ², having once read it in the wrong encoding. */
export function withoutMojibake(text: string): string {
  return text.replace(MISREAD, (misread) => Buffer.from([...misread].map(byteOf)).toString());
}
