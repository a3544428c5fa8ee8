import type { z } from "zod";
import { downloadSettings, extractionSettings, matchSettings } from "./documents.ts";
import { gatewaySettings } from "./gateway.ts";
import { monitoringSettings, trackerSettings } from "./monitoring.ts";
import { notifierSettings } from "./notifier.ts";
import { scanningSettings } from "./scan.ts";
import { sweepSettings } from "./sweep.ts";
import { coreSettings, nodeSettings, processSettings } from "./system.ts";

export interface SettingsGroup {
  readonly title: string;
  readonly schema: z.ZodObject;
  /** Whether the embedded system passes these to its edge process. Never true for a group that holds a core secret. */
  readonly edge: boolean;
}

export const settingsGroups: readonly SettingsGroup[] = [
  { title: "Every process", schema: processSettings, edge: true },
  { title: "Core", schema: coreSettings, edge: false },
  { title: "Edge nodes", schema: nodeSettings, edge: true },
  { title: "Scans", schema: scanningSettings, edge: false },
  { title: "Sweeps", schema: sweepSettings, edge: false },
  { title: "Downloads", schema: downloadSettings, edge: true },
  { title: "Extraction", schema: extractionSettings, edge: true },
  { title: "Matching", schema: matchSettings, edge: false },
  { title: "Gateway", schema: gatewaySettings, edge: false },
  { title: "Notifier", schema: notifierSettings, edge: false },
  { title: "Monitoring", schema: monitoringSettings, edge: true },
  { title: "Error tracker", schema: trackerSettings, edge: true },
];
