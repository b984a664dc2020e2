// A thread that ends the process when a case runs on or takes too much memory. The case's own thread could not.
import { writeSync } from "node:fs";
import { parentPort } from "node:worker_threads";

/** Of the processor, so that a busy machine fails no case. */
const MOST_SECONDS = 15;
const MOST_MEGABYTES = 700;

function used() {
  const { user, system } = process.cpuUsage();
  return { seconds: (user + system) / 1e6, megabytes: process.memoryUsage.rss() / 2 ** 20 };
}

function end(message) {
  writeSync(2, `\n${message}\n`);
  process.kill(process.pid, "SIGKILL");
}

let current;
parentPort.on("message", (name) => (current = { name, ...used() }));

setInterval(() => {
  if (!current) return;
  const { seconds, megabytes } = used();
  if (seconds - current.seconds > MOST_SECONDS) end(`Over ${MOST_SECONDS} s were taken by ${current.name}`);
  if (megabytes - current.megabytes > MOST_MEGABYTES) end(`Over ${MOST_MEGABYTES} MB were taken by ${current.name}`);
}, 100);
