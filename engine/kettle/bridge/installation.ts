import { accessSync, constants, existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Logger } from "../../base/logger.ts";
import { redact } from "../../base/secrets.ts";
import { GuardedFolder } from "../../base/system/guarded-folder.ts";
import { isWindows, runProcess } from "../../connectors/programs/process.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { HOW_TO_NAME_KETTLE, namedKettle } from "../../sdk/environment/kettle-installation.ts";
import { lineageVariable } from "../../sdk/environment/run-scope.ts";
import { xmlFile } from "../mapping/write-xml.ts";
import type { XmlNode } from "../mapping/xml.ts";
import { KettleLog } from "./kettle-log.ts";
import type { Original } from "./settings.ts";

/** The folder of the user's Kettle. Throws how to name one, if none is. It looks at no file. */
export function installationOf(original: Original, what: "step" | "entry", environment: Environment): string {
  const named = namedKettle(environment);
  if (named) return resolve(environment.projectFolder, environment.expand(named));
  const { originalType, reasons } = original;
  throw new Error(`This ${originalType} ${what} could not be imported: ${reasons.join("; ")}. ${HOW_TO_NAME_KETTLE}`);
}

/** An installation that was unpacked from a zip may have lost the right to run its scripts. */
function mayRun(script: string): boolean {
  try {
    accessSync(script, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export interface Surroundings {
  installation: string;
  environment: Environment;
  /** Of the step or entry. */
  name: string;
  signal: AbortSignal;
  log?: Logger;
}

/** Runs generated files in the user's Kettle. They may hold passwords, so they are kept in a folder that ends with this. */
export class KettleSession {
  readonly surroundings: Surroundings;
  readonly #folder = new GuardedFolder();

  constructor(surroundings: Surroundings) {
    this.surroundings = surroundings;
  }

  path(name: string): string {
    return join(this.#folder.path, name);
  }

  write(name: string, root: XmlNode): string {
    writeFileSync(this.path(name), xmlFile(root), { mode: 0o600 });
    return this.path(name);
  }

  /** Throws with Kettle's words unless it succeeds. A `quiet` run is one of Samovar's own, and logs nothing. */
  async run(program: "pan" | "kitchen", file: string, quiet = false): Promise<KettleLog> {
    const { installation, environment, name, signal, log } = this.surroundings;
    const script = join(installation, `${program}.${isWindows ? "bat" : "sh"}`);
    if (!existsSync(script)) throw new Error(`There is no ${script}. Name the folder of a Kettle installation`);
    const level = log?.keeps("debug") ? "Debug" : log?.level === "detailed" ? "Detailed" : "Basic";
    // A batch file would split a flag at its equals sign. No repository is opened, whatever kettle.properties says.
    const flags = Object.entries({ file, level, norep: "Y" }).map(([flag, value]) =>
      isWindows ? `/${flag}:${value}` : `-${flag}=${value}`,
    );
    const { zone } = environment.conventions;
    const kettleLog = new KettleLog(name, quiet ? undefined : log);
    try {
      const { exitStatus } = await runProcess({
        ...(mayRun(script) ? { program: script, arguments: flags } : { program: "sh", arguments: [script, ...flags] }),
        folder: installation,
        variables: {
          ...lineageVariable(environment.run),
          ...(zone !== "local" && { TZ: zone.replace(/^[+-]/, "GMT$&") }),
        },
        signal,
        onStart: (pid) => this.#folder.watch(pid),
        onLine: (line, stream) => kettleLog.take(line, stream),
      });
      if (exitStatus !== 0)
        throw new Error(redact(`Kettle failed with status ${exitStatus}. ${kettleLog.failure}`.trim()));
      return kettleLog;
    } finally {
      this.#folder.watch(0);
    }
  }

  close(): void {
    this.#folder.close();
  }
}

export async function inKettle<Result>(surroundings: Surroundings, work: (session: KettleSession) => Promise<Result>) {
  const session = new KettleSession(surroundings);
  try {
    return await work(session);
  } finally {
    session.close();
  }
}
