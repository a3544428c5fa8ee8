import { topics } from "../../streams/catalogue.ts";
import { subjectOf } from "../../streams/subjects.ts";

const PUBLIC_EVENTS = ["spoor.scan.event.*", "spoor.sweep.event.*.*", "spoor.alert.*", "spoor.rejected"];

/** An upstream system publishes requests and reads their events. */
export function upstreamPermissions(): object {
  const requests = topics.filter(({ from }) => from.includes("upstream")).map(({ subject }) => subjectOf(subject, {}));
  return { publish: { allow: ["_INBOX.>", ...requests] }, subscribe: { allow: ["_INBOX.>", ...PUBLIC_EVENTS] } };
}
