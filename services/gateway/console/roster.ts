import { html } from "hono/html";
import { counted } from "../../../shared/counting.ts";
import { InputError } from "../../../shared/errors.ts";
import { uploadRoster } from "../api/rosters.ts";
import { count, figures, table } from "./parts.ts";
import type { Act, ConsoleRouter } from "./router.ts";
import { tenantPage } from "./tenants.ts";

const upload: Act = async ({ params, form, call }) => {
  const file = form.get("roster");
  if (!(file instanceof Blob) || file.size === 0) {
    throw new InputError("Choose a roster file that is not empty.");
  }
  const { added, updated, unchanged, refused, refusals } = await uploadRoster.invoke(
    { ...params, body: file.stream() },
    call,
  );
  const goTo = `/console/tenants/${params.tenant}`;
  if (refused === 0) {
    return {
      goTo,
      notice: `Roster loaded: ${count(added)} added, ${count(updated)} updated, ${count(unchanged)} unchanged.`,
    };
  }
  return {
    title: "Roster loaded, with refused rows",
    section: "tenants",
    body: html`
      <h1>Roster loaded, but for ${counted(refused, "row")}</h1>
      <p class="lead">No sweep will look for these customers. Correct the rows and upload the file again.</p>
      <div class="card">
        ${figures([
          ["Added", count(added)],
          ["Updated", count(updated)],
          ["Unchanged", count(unchanged)],
          ["Refused", count(refused)],
        ])}
      </div>
      ${table(
        "Refused rows",
        ["#Line", "Cause"],
        refusals.map(({ line, cause }) => [line, cause]),
        "",
      )}
      ${refused > refusals.length && html`<p>These are the first ${refusals.length}. <code>spoor roster check</code> lists all.</p>`}
      <p><a class="button" href="${goTo}">Continue</a></p>`,
  };
};

export function rosterPages(router: ConsoleRouter): void {
  router.form("/console/tenants/:tenant/roster", tenantPage, upload, { withFile: true });
}
