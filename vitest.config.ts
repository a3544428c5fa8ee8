import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "faults" ? "test/faults/*.test.ts" : "test/{unit,integration,e2e,faults}/**/*.test.ts"],
    globalSetup: "test/support/build.ts",
    // One more than two cores, since much of a test is waiting for a page or a server.
    maxWorkers: 3,
    // These end a test that hangs. No test measures speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 90_000, interval: 50 } },
    env: { AWS_EC2_METADATA_DISABLED: "true" },
  },
}));
