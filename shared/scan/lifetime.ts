import { counted } from "../counting.ts";

const DAY = 86_400;
export const SECONDS_IN = {
  year: 365 * DAY,
  month: 30.4375 * DAY,
  week: 7 * DAY,
  day: DAY,
  hour: 3600,
  minute: 60,
  second: 1,
};

export function describeLifetime(seconds: number | null): string {
  if (seconds === null || seconds === 0) {
    return "session";
  }
  const fits = ([name, length]: [string, number]): boolean => {
    const count = seconds / length;
    const isWhole = Math.abs(count - Math.round(count)) < 0.04 * Math.max(1, count / 3);
    return name !== "week" && count >= 0.96 && (isWhole || count >= 3);
  };
  const [unit, length] = Object.entries(SECONDS_IN).find(fits) ?? ["second", 1];
  return counted(Math.round(seconds / length), unit);
}
