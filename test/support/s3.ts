import { freePort } from "../../deploy/embedded/ports.ts";
import { newSecret } from "../../deploy/private-files.ts";
import { scratchFolder } from "./scratch.ts";
import { startProcess } from "./server-process.ts";

/** A private MinIO. `env` leads Spoor and the AWS SDK to it. */
export async function startS3() {
  const [port, consolePort, password, home] = [await freePort(), await freePort(), newSecret(), scratchFolder()];
  const args = ["server", `${home}/data`, `--address=127.0.0.1:${port}`, `--console-address=127.0.0.1:${consolePort}`];
  const server = await startProcess("minio", args, {
    ready: /API: http/,
    env: {
      PATH: process.env.PATH,
      HOME: home,
      MINIO_ROOT_USER: "spoor",
      MINIO_ROOT_PASSWORD: password,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      MINIO_CALLHOME_ENABLE: "off",
    },
  });
  const env = {
    SPOOR_S3_ENDPOINT: `http://127.0.0.1:${port}`,
    AWS_ACCESS_KEY_ID: "spoor",
    AWS_SECRET_ACCESS_KEY: password,
    AWS_EC2_METADATA_DISABLED: "true",
  };
  return Object.assign(server, { env });
}
