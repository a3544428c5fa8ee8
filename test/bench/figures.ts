export function median(values) {
  const sorted = values.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

export async function secondsOf(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

/** Runs the measures in turn, round after round, so that a slow spell falls on all of them. Gives their medians. */
export async function medians(runs, ...measures) {
  const results = measures.map(() => []);
  for (let run = 0; run < runs; run += 1) {
    for (const [at, measure] of measures.entries()) {
      results[at].push(await measure(run));
    }
  }
  return results.map(median);
}

export function figure(value) {
  return value.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

export function megabytes(bytes) {
  return `${figure(bytes / 1e6)} MB`;
}

/** Each name with its figure, the largest first. */
export function listed(figures) {
  return Object.entries(figures)
    .sort(([, one], [, other]) => other - one)
    .map(([name, value]) => `${name} ${figure(value)}`)
    .join(", ");
}
