import { recognize } from "../ocr.ts";
import type { Format } from "../source.ts";

const SIGNATURES = ["\x89PNG", "\xff\xd8\xff", "GIF87a", "GIF89a", "II*\0", "MM\0*"];

function isTiffOfSeveralPages(bytes: Buffer, head: string): boolean {
  if (!/^(?:II|MM)/.test(head)) {
    return false;
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isLittleEndian = head.startsWith("II");
  const directory = view.getUint32(4, isLittleEndian);
  return view.getUint32(directory + 2 + 12 * view.getUint16(directory, isLittleEndian), isLittleEndian) !== 0;
}

export const picture: Format = {
  name: "picture",
  matches: ({ head, isText }) =>
    SIGNATURES.some((signature) => head.startsWith(signature)) || (!isText && /^(?:BM|RIFF.{4}WEBP)/s.test(head)),
  async read({ bytes, head }, reading) {
    const { text, again } = await recognize(bytes);
    reading.add(text);
    reading.add(again);
    if (isTiffOfSeveralPages(bytes, head)) {
      reading.skip("only the first page of a TIFF is read", "page 2");
    }
  },
};
