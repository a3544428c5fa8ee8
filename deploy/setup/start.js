import { pathToFileURL } from "node:url";
import { cliPath, prepareCheckout } from "./checkout.js";

await prepareCheckout();
if (process.argv.length === 2) {
  process.argv.push("demo");
}
// npm runs scripts in the package's root, but the paths in a command are relative to where it was typed.
process.chdir(process.env.INIT_CWD ?? ".");
await import(pathToFileURL(cliPath).href);
