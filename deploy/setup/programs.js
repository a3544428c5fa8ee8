// Plain JavaScript with no dependencies: this runs before `npm ci` has.
import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline/promises";

/** @typedef {keyof typeof programs} Program */

const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const HOMEBREW_POSTGRES = ["/opt/homebrew", "/usr/local"].map((root) => `${root}/opt/postgresql@17/bin`);

const programs = {
  "nats-server": { files: ["nats-server"], folders: () => ["/usr/sbin"], apt: "nats-server", brew: "nats-server" },
  postgres: { files: ["postgres"], folders: postgresFolders, apt: "postgresql", brew: "postgresql@17" },
  chromium: {
    files: ["chromium", "chromium-browser", "google-chrome", "Chromium", "Google Chrome"],
    folders: () => [
      "/snap/bin",
      ...["Chromium", "Google Chrome"].map((app) => `/Applications/${app}.app/Contents/MacOS`),
    ],
    apt: "chromium",
    brew: "google-chrome",
  },
};

/** @returns {string[]} Newest version first. */
function postgresFolders() {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  versions.sort((a, b) => Number(b) - Number(a));
  return [...versions.map((version) => join(DEBIAN_POSTGRES, version, "bin")), ...HOMEBREW_POSTGRES];
}

/** @param {string} path */
function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * Every copy of a program, on `PATH` first and then where packages put it.
 * @param {Program} program
 * @returns {string[]}
 */
export function locate(program) {
  if (program === "chromium" && process.env.SPOOR_CHROMIUM) {
    return [process.env.SPOOR_CHROMIUM].filter(isExecutable);
  }
  const { files, folders } = programs[program];
  const searched = [...(process.env.PATH ?? "").split(delimiter).filter(Boolean), ...folders()];
  return files.flatMap((file) => searched.map((folder) => join(folder, file))).filter(isExecutable);
}

const isRoot = () => process.getuid?.() === 0;

/** @param {Program[]} missing */
function aptCommands(missing) {
  // Ubuntu has Chromium under another name.
  const onUbuntu = existsSync("/etc/os-release") && /^ID=ubuntu$/m.test(readFileSync("/etc/os-release", "utf8"));
  const packages = missing.map((name) => (name === "chromium" && onUbuntu ? "chromium-browser" : programs[name].apt));
  const prefix = isRoot() ? [] : ["sudo"];
  return [
    [...prefix, "apt-get", "update"],
    [
      ...prefix,
      "env",
      "DEBIAN_FRONTEND=noninteractive",
      "apt-get",
      "install",
      "-y",
      "--no-install-recommends",
      ...packages,
    ],
  ];
}

/**
 * What is missing, and the command that installs it.
 * @param {Program[]} missing
 * @returns {string}
 */
export function describeMissing(missing) {
  if (missing.includes("chromium") && process.env.SPOOR_CHROMIUM) {
    return `SPOOR_CHROMIUM is ${process.env.SPOOR_CHROMIUM}, which is not a program. Point it at Chromium, or unset it.`;
  }
  const command =
    process.platform === "darwin"
      ? `brew install ${missing.map((name) => programs[name].brew).join(" ")}`
      : aptCommands(missing)
          .map((words) => words.join(" "))
          .join(" && ");
  return `Spoor needs ${missing.join(", ")}, which it cannot find. Install with:\n  ${command}`;
}

async function userAgrees() {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const reply = await terminal.question("Run it now? [y/N] ").finally(() => terminal.close());
  return /^y(es)?$/i.test(reply.trim());
}

/**
 * Installs whichever programs are missing: as root directly, otherwise after asking.
 * @param {Program[]} [wanted]
 * @returns {Promise<string | undefined>} What the user has to do, where any is still missing.
 */
export async function installMissing(wanted = ["nats-server", "postgres", "chromium"]) {
  const findMissing = () => wanted.filter((name) => locate(name).length === 0);
  const missing = findMissing();
  if (missing.length === 0) {
    return undefined;
  }
  const misconfigured = missing.includes("chromium") && process.env.SPOOR_CHROMIUM;
  if (misconfigured || !existsSync("/usr/bin/apt-get") || !(isRoot() || process.stdin.isTTY)) {
    return describeMissing(missing);
  }
  console.error(describeMissing(missing));
  if (!isRoot() && !(await userAgrees())) {
    return "Nothing was installed. Run the command above, then try again.";
  }
  for (const [command = "", ...args] of aptCommands(missing)) {
    spawnSync(command, args, { stdio: ["inherit", 2, 2] });
  }
  return findMissing().length === 0 ? undefined : `The installation failed. ${describeMissing(findMissing())}`;
}
