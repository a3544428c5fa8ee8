/** Such as "1 source" and "1,200 sources". */
export function counted(count: number, one: string, many = `${one}s`, language = "en"): string {
  return `${count.toLocaleString(language)} ${count === 1 ? one : many}`;
}
