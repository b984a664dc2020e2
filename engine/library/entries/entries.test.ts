// The suite that every entry shares. It runs each entry's own examples, saved and read back as a user's job would be.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { formatFlow, parseFlow } from "../../storage/repositories/flow-file.ts";
import { tidyFlow } from "../../sdk/catalog.ts";
import { expectDescribed } from "../../testing/described.ts";
import { inDatabase } from "../../testing/examples.ts";
import { jobAround, runTestJob } from "../../testing/jobs.ts";
import { PASSWORD, startFileHttp, startFtp, startSftp, startSmtp } from "../../testing/network-servers.mjs";
import { scratch } from "../../testing/scratch.ts";
import { entryRegistry } from "../../sdk/registry.ts";

const entries = await Promise.all(
  [...entryRegistry].map(async ([type, { load }]) => ({ type, definition: await load() })),
);
const servers = { http: startFileHttp, smtp: startSmtp, ftp: startFtp, sftp: startSftp };

describe.each(entries)("$type", ({ type, definition }) => {
  test("is described for the palette and the form", () => expectDescribed(definition));

  test.for(definition.examples)("$title", async (example) => {
    const folder = scratch(example.files);
    const at = (file) => join(folder, file);
    if (example.sql) inDatabase(folder, (database) => database.exec(example.sql));
    if (example.server) mkdirSync(at("server"), { recursive: true });
    const server = await servers[example.server]?.(at("server"));
    const { flow } = parseFlow(formatFlow(await tidyFlow(jobAround(type, example.settings))), "test.job.yaml");
    Object.assign(flow.connections, example.connections);
    const variables = { ...server?.variables, ...example.variables };
    const result = await runTestJob(flow, { folder, variables, input: example.input, logLevel: "debug" });

    expect(result.outcome, result.log).toBe(example.outcome ?? "success");
    expect(result.log).toContain(example.logs ?? "");
    expect(result.log).not.toContain(PASSWORD);
    for (const [name, value] of Object.entries(example.sets ?? {})) expect(result.variable(name)).toBe(value);
    if (example.rows) expect(result.rows).toEqual(example.rows);
    if (example.resultFiles) expect(result.resultFiles).toEqual(example.resultFiles);
    for (const [file, text] of Object.entries(example.writes ?? {})) expect(readFileSync(at(file), "utf8")).toBe(text);
    for (const name of example.folders ?? []) expect(statSync(at(name)).isDirectory()).toBe(true);
    for (const file of example.removes ?? []) expect(existsSync(at(file)), file).toBe(false);
    for (const [sql, rows] of Object.entries(example.queries ?? {}))
      expect(inDatabase(folder, (database) => database.prepare(sql).raw().all())).toEqual(rows);
    expect(readdirSync(folder, { recursive: true }).filter((name) => /\.samovar-|\.part$/.test(name))).toEqual([]);
  });
});
