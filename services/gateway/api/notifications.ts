import { z } from "zod";
import { deliveryRecord, listDeliveries, monthlyReport, resendDelivery } from "../../../streams/notifications.ts";
import { token } from "../../../streams/subjects.ts";
import { pageSchema, paging } from "../model/paging.ts";
import { file, operation } from "./operation.ts";

export const getDeliveries = operation({
  method: "get",
  path: "/api/deliveries",
  summary: "Mails and webhook calls with every attempt, newest first",
  access: "tenant",
  input: listDeliveries.schema.extend(paging),
  output: pageSchema(deliveryRecord),
  run: (input, { client, tenant }) => client.ask(listDeliveries, { ...input, tenant }),
});

export const resend = operation({
  method: "post",
  path: "/api/deliveries/:id/resend",
  summary: "Send a mail or call a webhook again, under the same id",
  access: "tenant",
  input: z.object({ id: token }),
  output: deliveryRecord,
  audit: ({ id }, { tenant }) => ({ action: "delivery.resend", detail: id, tenant: tenant ?? undefined }),
  run: ({ id }, { client, tenant }) => client.command(resendDelivery, {}, { id, tenant }),
});

export const getMonthlyReport = operation({
  method: "get",
  path: "/api/monthly-report",
  summary: "A month's report as a PDF. An operator who names no tenant gets the one across tenants",
  access: "tenant",
  input: monthlyReport.schema,
  output: file,
  audit: ({ month }) => ({ action: "monthly-report.export", detail: month }),
  async run({ month }, { client, tenant }) {
    const { pdf } = await client.ask(monthlyReport, { month, tenant });
    const disposition = `attachment; filename="spoor-${tenant ?? "all"}-${month}.pdf"`;
    return new Response(new Uint8Array(pdf), {
      headers: { "content-type": "application/pdf", "content-disposition": disposition },
    });
  },
});
