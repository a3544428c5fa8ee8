import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { expect } from "vitest";
import { freePort } from "../../deploy/embedded/ports.ts";
import { packagePath } from "../../shared/package.ts";
import { requireProgram } from "../../shared/programs.ts";
import { spoor } from "./cli.ts";
import { scratchFolder } from "./scratch.ts";
import { startProcess } from "./server-process.ts";

export function selfSignedCertificate(address = "127.0.0.1") {
  const folder = scratchFolder();
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test".split(" ");
  const names = `subjectAltName=IP:${address},DNS:localhost`;
  execFileSync("openssl", [...request, "-addext", names, "-out", cert, "-keyout", key], { stdio: "ignore" });
  return { cert, key };
}

/** `prefix` is a command to run the server under, such as `ip netns exec`. */
export function startNats(args, { prefix = [], env = {} } = {}) {
  const [command, ...rest] = [...prefix, requireProgram("nats-server"), ...args];
  return startProcess(command, rest, { ready: /Server is ready/, env: { PATH: process.env.PATH, ...env } });
}

/** A hub's folder, filled by `spoor edge add` and `spoor creds` as an operator would. */
export function hubFolder(address = "127.0.0.1") {
  const folder = scratchFolder();
  const { cert, key } = selfSignedCertificate(address);
  async function run(...args) {
    const result = await spoor([...args, "--hub-dir", folder]);
    expect(result.code, result.stderr).toBe(0);
    return result;
  }
  return {
    folder,
    run,

    /** Boots a shipped configuration from this folder, with its client port on loopback. */
    startHub(port, { file = "hub.conf", env = {}, prefix } = {}) {
      copyFileSync(packagePath("deploy/nats", file), join(folder, file));
      const args = ["-c", join(folder, file), "-a", "127.0.0.1", "-p", `${port}`];
      return startNats(args, { prefix, env: { HUB_STORE: scratchFolder(), ...env } });
    },

    async addRegion(name, hubUrl) {
      const out = scratchFolder();
      const listen = `127.0.0.1:${await freePort()}`;
      const tls = ["--cert", cert, "--key", key, "--ca", cert, "--bind", address];
      await run("edge", "add", name, "--hub-url", hubUrl, "--out", out, "--listen", listen, ...tls);
      return { config: join(out, "leaf.conf"), env: parseEnv(readFileSync(join(out, "node.env"), "utf8")) };
    },

    /** Gives a function from the hub's port to this login's address. */
    async login(...args) {
      const { user, password } = JSON.parse((await run("creds", ...args, "--json")).stdout);
      return (port) => `nats://${user}:${password}@127.0.0.1:${port}`;
    },
  };
}
