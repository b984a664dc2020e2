import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openRepository } from "../../engine/storage/repositories/open-repository.ts";
import { samovar } from "../../engine/testing/run.ts";
import { scratch } from "../../engine/testing/scratch.ts";

const project = {
  "samovar.yaml": "samovar: 1\n",
  "sales/in.csv": "id\n1\n2\n",
  "sales/load.transform.yaml": `samovar: 1
steps:
  - { name: Read, type: text-file-input, file: "\${FLOW_FOLDER}/in.csv" }
  - { name: Write, type: text-file-output, file: out.csv }
hops: [{ from: Read, to: Write }]
`,
  "jobs/night.job.yaml": `samovar: 1
entries:
  - { name: Start, type: start }
  - { name: Load, type: transformation, file: sales/load.transform.yaml, checkpoint: true }
  - { name: Old, type: job, file: "\${FLOW_FOLDER}/old.kjb" }
hops: [{ from: Start, to: Load }, { from: Load, to: Old }]
`,
  "jobs/old.kjb": `<job><name>old</name><entries>
<entry><name>Start</name><type>SPECIAL</type><start>Y</start></entry>
<entry><name>T</name><type>TRANS</type><filename>\${Internal.Entry.Current.Directory}/EMPTY.ktr</filename></entry>
</entries><hops><hop><from>Start</from><to>T</to><enabled>Y</enabled><unconditional>Y</unconditional></hop></hops></job>`,
  "jobs/empty.ktr": "<transformation><step><name>A</name><type>Dummy</type></step></transformation>",
};

test("a project is copied to SQLite, listed, rearranged and run from there", async () => {
  const cwd = scratch(project);
  const run = (line) => samovar(line.split(" "), { cwd });
  expect(run("repository copy . all.samovar").stdout).toBe("Copied 4 flows to all.samovar\n");
  rmSync(join(cwd, "jobs"), { recursive: true });
  expect(run("repository move all.samovar sales/load eu/fill").stdout).toContain("Updated jobs/night.job.yaml");
  expect(run("list all.samovar --dir /eu").stdout).toMatch(/^Directory +Name +Kind\n\/eu +fill +transformation\n$/);
  expect(run("run --repository all.samovar --dir /jobs night")).toMatchObject({ status: 0 });
  expect(readFileSync(join(cwd, "out.csv"), "utf8")).toBe("id\n1\n2\n");
  expect(run("run --repository all.samovar --dir /sales load")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("has no flow /sales/load"),
  });

  // The earlier job names a flow that only the folder still has.
  expect(run("repository restore all.samovar jobs/night 1").status).toBe(0);
  expect(await openRepository(join(cwd, "all.samovar")).revisions("jobs/night.job.yaml")).toHaveLength(3);
  expect(run("run all.samovar/jobs/night.job.yaml").stderr).toContain("has no flow sales/load.transform.yaml");
});
