import { spawn } from "node:child_process";
import { TemporaryFolder } from "./temporary-folder.ts";

/** Its input closes when this process ends, however that happens. The last line there names the program that is running. */
const GUARD = `let told = "";
  process.stdin.on("data", (text) => (told += text)).on("close", () => {
    const pid = Number(told.trim().split("\\n").pop());
    try {
      if (pid && process.platform === "win32") require("node:child_process").execFileSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
      else if (pid) process.kill(-pid, "SIGKILL");
    } catch {}
    require("node:fs").rmSync(process.argv[1], { recursive: true, force: true, maxRetries: 10 });
  });`;

/** A private folder for another program's work. Neither outlives this process, even if that is killed. */
export class GuardedFolder extends TemporaryFolder {
  readonly #guard = spawn(process.execPath, ["-e", GUARD, this.path], {
    env: { ...process.env, NODE_OPTIONS: "", ELECTRON_RUN_AS_NODE: "1" },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });

  constructor() {
    super();
    // Without its guard, the folder is still removed in every ordinary case.
    for (const emitter of [this.#guard, this.#guard.stdin]) emitter.on("error", () => {});
    this.#guard.unref();
  }

  /** Names the program that works here now, which leads a process group. With 0 there is none. */
  watch(pid: number): void {
    this.#guard.stdin.write(`${pid}\n`);
  }

  close(): void {
    try {
      this.remove();
    } finally {
      this.#guard.stdin.end();
    }
  }
}
