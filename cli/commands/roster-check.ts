import { once } from "node:events";
import type { Command } from "commander";
import { InputError } from "../../shared/errors.ts";
import type { Customer } from "../../streams/customer.ts";
import { note, print, printJson } from "../output.ts";

function describe({ id, firstName, lastName, name, emails, phones, ibans, taxCodes }: Customer): string {
  const shownName = lastName === undefined ? (name ?? "(no name)") : `${lastName}, ${firstName}`;
  return [id, shownName, ...emails, ...phones, ...ibans, ...taxCodes].join("  ");
}

export function rosterCheckCommand(roster: Command): void {
  roster
    .command("check")
    .description("Print each customer as it was understood, and each refused row with its line and cause")
    .argument("<file>", "the customers, as CSV, XLSX or JSON Lines")
    .option("--phone-region <country>", "the country of phones that have no country code", "IT")
    .option("--json", "print one JSON object for each customer and each refused row")
    .action(async (path: string, { phoneRegion, json }: { phoneRegion: string; json?: boolean }) => {
      const { placeOf, readRoster } = await import("../../shared/roster/read.ts");
      let customers = 0;
      let refused = 0;
      for await (const entry of readRoster(path, { region: phoneRegion })) {
        if ("cause" in entry) {
          refused += 1;
          json ? printJson({ refused: true, ...entry }) : print(`Refused ${placeOf(entry)}: ${entry.cause}.`);
        } else {
          customers += 1;
          json ? printJson(entry.customer) : print(describe(entry.customer));
        }
        if (process.stdout.writableNeedDrain) {
          await once(process.stdout, "drain").catch(() => undefined);
        }
      }
      note(`Customers: ${customers}. Rows refused: ${refused}.`);
      if (customers === 0) {
        throw new InputError(`The roster ${path} has no customer that can be used.`);
      }
    });
}
