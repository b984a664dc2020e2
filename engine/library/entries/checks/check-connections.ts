import { dialectOf } from "../../../connectors/databases/connections/connect.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { kindOf, testConnection } from "../../../connectors/connections/connection-types.ts";
import { findConnection } from "../../../sdk/connection.ts";

export default defineEntry({
  label: "Check connections",
  icon: "plug-zap",
  help: "Fails unless every one of the databases and servers answers. Give it retries to wait for one that is starting.",
  keywords: ["database", "ping", "available"],
  settings: setting.object({
    connections: setting
      .list("Connections", setting.connection("Connection", { family: "any" }), {
        description: "The databases and servers that must answer.",
      })
      .min(1),
  }),
  check({ connections }, environment) {
    connections.forEach((name, at) => {
      try {
        if (!kindOf(findConnection(name, environment), environment)) dialectOf(name, environment);
      } catch (error) {
        throw new SettingError(["connections", at], messageOf(error));
      }
    });
  },
  caption: ({ connections }) => connections.join(", "),
  async run({ connections }, { environment, signal, log }) {
    const ask = (name: string) => testConnection(name, environment, { signal });
    const failures: string[] = [];
    for (const [at, answer] of (await Promise.allSettled(connections.map(ask))).entries()) {
      if (answer.status === "fulfilled") log.basic(`"${connections[at]}" answers: ${answer.value}`);
      else failures.push(messageOf(answer.reason));
    }
    if (failures.length > 0) throw new Error(failures.join(". "));
  },
  examples: [
    {
      title: "It answers",
      settings: { connections: ["db"] },
      sql: "CREATE TABLE orders (id INTEGER)",
      logs: '"db" answers',
    },
    { title: "Its file is missing", settings: { connections: ["db"] }, outcome: "failure" },
  ],
});
