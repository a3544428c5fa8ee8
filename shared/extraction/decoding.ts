import chardet from "chardet";
import iconv from "iconv-lite";

const SAMPLE_BYTES = 16 * 1024;

/** The encoding of text that declares none. Only the part from the first accent on can tell, so that is the sample. */
export function encodingOf(bytes: Buffer): string {
  const firstAccent = bytes.toString("latin1").search(/[\x80-\xff]/);
  const from = Math.max(0, firstAccent - 512);
  // Windows-1252 holds both of these, and text past the sample may use the rest of it.
  return (chardet.detect(bytes.subarray(from, from + SAMPLE_BYTES)) ?? "utf8").replace(
    /^(ASCII|ISO-8859-1)$/,
    "cp1252",
  );
}

export function decodeText(bytes: Buffer): string {
  return iconv.decode(bytes, encodingOf(bytes));
}
