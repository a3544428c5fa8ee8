import { z } from "zod";
import { paramsOf, token } from "../../streams/subjects.ts";

const id = token.optional().catch(undefined);
const ids = z.object({ id, scanId: id, sweepId: id, jobId: id, leaseId: id });
const bodyIds = ids.extend({ ticket: ids.optional().catch(undefined) }).catch({});

export type JobIds = z.infer<typeof ids>;

/** The ids that tie a log line to its scan or sweep, from wherever the message carries them. */
export function jobIdsOf(pattern: string, subject: string, body: unknown): JobIds {
  const { ticket, ...own } = bodyIds.parse(body);
  const all = [ids.parse(paramsOf(pattern, subject)), own, ticket ?? {}];
  return Object.fromEntries(all.flatMap(Object.entries).filter(([, value]) => value !== undefined));
}
