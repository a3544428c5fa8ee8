const SYLLABLES = [..."bcdfglmnprstvz"].flatMap((consonant) => [..."aeiou"].map((vowel) => consonant + vowel));

/** Whole numbers below a bound, always the same for one seed. */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x2545f491);
  return (bound) => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 8) % bound;
  };
}

export function times(count, make) {
  return Array.from({ length: count }, (_, at) => make(at));
}

export function inventWords(seed, count, leastSyllables) {
  const below = seeded(seed);
  return times(count, () => times(leastSyllables + below(3), () => SYLLABLES[below(SYLLABLES.length)]).join(""));
}

/** The first items come far more often than the last, as words and surnames do. */
export function skewedPick(items, below) {
  return items[below(1 + below(1 + below(items.length)))];
}

const VOCABULARY = inventWords(1, 8000, 1);

/** One in five has a year, a date or an amount, and one in four an accent. */
export function sentence(below) {
  const words = times(8 + below(12), () => skewedPick(VOCABULARY, below));
  const numbers = [`${1950 + below(80)}`, `${1 + below(28)}/${1 + below(12)}/2024`, `${below(900)},${10 + below(90)}`];
  words[2] = numbers[below(15)] ?? words[2];
  words[5] += below(4) === 0 ? "tà," : "";
  return `${words.join(" ")}.`;
}

export function paragraph(below) {
  return times(3 + below(4), () => sentence(below)).join(" ");
}
