import { z } from "zod";
import { token } from "../../../streams/subjects.ts";
import {
  listSweptUrls,
  orchestratorSweepRequests,
  showSweep,
  steerSweep,
  sweepRecord,
  sweepRequests,
  sweptUrl,
  urlOutcome,
} from "../../../streams/sweep.ts";
import { pageSchema, paging } from "../model/paging.ts";
import { storeSweeps } from "../model/records.ts";
import { pageOfSweeps } from "../model/sweeps.ts";
import { operation } from "./operation.ts";

const oneSweep = z.object({ tenant: token, sweepId: token });

export const requestSweep = operation({
  method: "post",
  path: "/api/tenants/:tenant/sweeps",
  summary: "Start a sweep with the tenant's search settings",
  access: "tenant",
  input: sweepRequests.schema.extend({ tenant: token }),
  output: sweepRecord,
  audit: (_, { id }) => ({ action: "sweep.start", detail: id }),
  async run({ tenant, ...request }, { client, sql }) {
    const sweep = await client.command(orchestratorSweepRequests, { tenant }, request);
    await storeSweeps(sql, [sweep]);
    return sweep;
  },
});

export const listTenantSweeps = operation({
  method: "get",
  path: "/api/tenants/:tenant/sweeps",
  summary: "A tenant's sweeps, newest first",
  access: "tenant",
  input: z.object({ tenant: token, ...paging }),
  output: pageSchema(sweepRecord),
  run: ({ tenant, ...page }, { sql }) => pageOfSweeps(sql, tenant, page),
});

export const getSweep = operation({
  method: "get",
  path: "/api/tenants/:tenant/sweeps/:sweepId",
  summary: "A sweep's stage and totals, and what it is waiting for",
  access: "tenant",
  input: oneSweep,
  output: sweepRecord.extend({ waitingFor: z.array(z.string()) }),
  async run(input, { client }) {
    const { sweep, waitingFor } = await client.ask(showSweep, input);
    return { ...sweep, waitingFor };
  },
});

export const getSweptUrls = operation({
  method: "get",
  path: "/api/tenants/:tenant/sweeps/:sweepId/urls",
  summary: "A sweep's URLs, each with its outcome",
  access: "tenant",
  input: oneSweep.extend({ outcome: urlOutcome.optional(), ...paging }),
  output: pageSchema(sweptUrl),
  run: (input, { client }) => client.ask(listSweptUrls, input),
});

export const steerTenantSweep = operation({
  method: "post",
  path: "/api/tenants/:tenant/sweeps/:sweepId/:action",
  summary: "Pause, resume or cancel a sweep",
  access: "tenant",
  input: oneSweep.extend({ action: steerSweep.topic.schema.shape.action }),
  output: sweepRecord,
  audit: ({ action, sweepId }) => ({ action: `sweep.${action}`, detail: sweepId }),
  async run(input, { client, sql }) {
    const sweep = await client.command(steerSweep, {}, input);
    await storeSweeps(sql, [sweep]);
    return sweep;
  },
});
