import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chain, filesHolding, listen, start } from "../engine/testing/faults.ts";
import { startHttp } from "../engine/testing/network-servers.mjs";
import { samovar } from "../engine/testing/run.ts";
import { ownHome } from "../engine/testing/runs.ts";
import { scratch } from "../engine/testing/scratch.ts";

const PLANTED = "Zq7-planted";

/** A server that refuses every request, and quotes it. */
const echoing = () =>
  listen((socket) =>
    socket.once("data", (request) =>
      socket.end(`HTTP/1.1 401 No\r\nConnection: close\r\n\r\n${String(request).split("\r\n")[0]}`),
    ),
  );

test("a password from a flag, the environment or an address is in no file, log, report or checkpoint", async () => {
  const [home, port] = [ownHome(), await echoing()];
  const ask = (url, more) =>
    chain({
      Rows: { type: "generate-rows", count: 1, numberField: "n" },
      Ask: { type: "rest", url, onError: "set-aside", ...more },
    });
  const run = (file) => ({ type: "transformation", file, checkpoint: true });
  const cwd = scratch({
    "a.transform.yaml": ask(`http://127.0.0.1:${port}/\${KEY}?key=\${API_TOKEN}`, { user: "me", password: "${KEY}" }),
    "b.transform.yaml": ask(`http://me:\${LOGIN}@127.0.0.1:${port}/\${LOGIN}`),
    "c.transform.yaml": ask("${ADDRESS}"),
    "a.job.yaml": chain({
      Start: { type: "start" },
      Copy: { type: "set-variables", variables: [{ name: "COPY", value: "is ${DB_PASSWORD}" }] },
      A: run("a.transform.yaml"),
      B: run("b.transform.yaml"),
      C: run("c.transform.yaml"),
      Say: { type: "write-to-log", message: "${COPY} ${ADDRESS}", checkpoint: true },
      End: { type: "abort", message: "${DB_PASSWORD}" },
    }),
  });
  const variables = [`KEY=${PLANTED}1`, `LOGIN=${PLANTED}2`, `ADDRESS=http://me:${PLANTED}3@127.0.0.1:${port}/`];
  const flags = ["--json", "--log-level", "row", "--log-file", "a.log", "--report", "r.html"];
  const job = start(["run", "a.job.yaml", ...flags, ...variables.flatMap((each) => ["--var", each])], cwd, {
    API_TOKEN: `${PLANTED}4`,
    DB_PASSWORD: `${PLANTED}5`,
  });
  await job.ended;
  expect(job.printed).toContain("Say: is •••• http://me:••••@");
  expect(job.printed).not.toContain(PLANTED);
  expect([cwd, home].flatMap((folder) => filesHolding(folder, PLANTED))).toEqual([]);
});

test("nor is one from a Kettle file, when that is run or imported", async () => {
  const [home, port] = [ownHome(), await echoing()];
  const SEED = 933910847463829827159347601486730416058n;
  const obfuscated = (BigInt(`0x${Buffer.from(`${PLANTED}1`).toString("hex")}`) ^ SEED).toString(16);
  const connection = (name, password) =>
    `<connection><name>${name}</name><type>POSTGRESQL</type><server>127.0.0.1</server><port>${port}</port>
    <database>d</database><username>me</username><password>${password}</password></connection>`;
  const reading = (name) =>
    `<step><name>${name}</name><type>TableInput</type><connection>${name}</connection><sql>SELECT 1</sql></step>`;
  const source = scratch({
    "a.ktr": `<transformation><info><name>a</name></info>
    ${connection("one", `Encrypted ${obfuscated}`)}${connection("two", `${PLANTED}2`)}${reading("one")}${reading("two")}
    <step><name>Ask</name><type>Rest</type><method>GET</method><url>http://me:${PLANTED}3@127.0.0.1:${port}/</url>
    <result><name>answer</name></result></step>
    <step><name>Once</name><type>RowGenerator</type><limit>1</limit></step>
    <order><hop><from>Once</from><to>Ask</to></hop></order></transformation>`,
    "b.kjb": `<job><name>b</name><entries>
    <entry><name>Dump</name><type>SHELL</type><insertScript>Y</insertScript><script>PGPASSWORD=${PLANTED}4 pg_dump</script></entry>
    <entry><name>Send</name><type>SHELL</type><filename>send</filename><argument0>--password</argument0><argument1>${PLANTED}5</argument1></entry>
    </entries></job>`,
  });
  const cwd = scratch();
  const runs = [
    start(["run", join(source, "a.ktr"), "--json", "--log-level", "debug", "--report", "r.html"], cwd),
    start(["import", source, "--out", "imported", "--json"], cwd),
  ];
  await Promise.all(runs.map(({ ended }) => ended));
  expect(readFileSync(join(cwd, "imported", "a.transform.yaml"), "utf8")).toContain("${");
  for (const text of [PLANTED, obfuscated]) {
    expect(runs.map(({ printed }) => printed).join()).not.toContain(text);
    expect([cwd, home].flatMap((folder) => filesHolding(folder, text))).toEqual([]);
  }
});

test("a short or common password garbles no count and changes no row", () => {
  ownHome();
  const flow = JSON.parse(
    chain({
      Read: { type: "text-file-input", file: "test.csv", fields: [{ name: "n", type: "integer" }] },
      Say: { type: "write-to-log", message: "password=${A_PASSWORD} ftp://me:${B_PASSWORD}@host ${C_PASSWORD}" },
    }),
  );
  flow.steps.push({ name: "Bad", type: "text-file-output", file: "bad.csv" });
  flow.hops.push({ from: "Read", output: "rejected", to: "Bad" });
  const cwd = scratch({ "a.transform.yaml": JSON.stringify(flow), "test.csv": "n\n1\ntest\npostgres\n" });
  const env = { A_PASSWORD: "1", B_PASSWORD: "test", C_PASSWORD: "postgres" };
  const { stderr } = samovar(["run", "a.transform.yaml"], { cwd, env });
  expect(stderr).toContain("password=•••• ftp://me:••••@host ••••: n = 1");
  expect(stderr).toContain("Read: 1 written, 2 rejected");
  expect(readFileSync(join(cwd, "bad.csv"), "utf8")).toMatch(
    /^test,1,"n ""test"" is.*\npostgres,1,"n ""postgres"" is/m,
  );
});

test("nor is one that only a header, an argument or a program's environment carries", async () => {
  const home = ownHome();
  const { url } = await startHttp(({ headers, url: path }, response) =>
    response.writeHead(401).end(`${headers.authorization.slice(7)} ${path}`),
  );
  const print = "console.log(process.argv[2], process.env.PGPASSWORD, process.env.MYSQL_PWD, process.env.SSH_PASS)";
  const cwd = scratch({
    "site.properties": `SSH_PASS=${PLANTED}6`,
    "keys.csv": `word\n${PLANTED}7\n`,
    "a.transform.yaml": chain({
      Read: { type: "text-file-input", file: "keys.csv" },
      Ask: {
        type: "rest",
        url,
        parameters: [
          { name: "Authorization", in: "header", value: "Bearer ${INNER}" },
          { name: "key", value: "${MAPS}" },
          { name: "sig", field: "word" },
        ],
      },
    }),
    "a.job.yaml": chain({
      Start: { type: "start" },
      Site: { type: "set-variables", file: "site.properties" },
      Print: {
        type: "shell",
        program: process.execPath,
        arguments: ["-e", print, "--", "--token", "${ARG}"],
        checkpoint: true,
      },
      A: { type: "transformation", file: "a.transform.yaml", parameters: [{ name: "INNER", value: "${CRM}" }] },
    }),
  });
  const variables = ["CRM", "MAPS", "ARG", "PGPASSWORD"].flatMap((name, at) => ["--var", `${name}=${PLANTED}${at}`]);
  const job = start(["run", "a.job.yaml", "--report", "r.html", ...variables], cwd, { MYSQL_PWD: `${PLANTED}5` });
  await job.ended;
  expect(job.printed).toContain("Print: •••• •••• •••• ••••");
  expect(job.printed).toContain("401 Unauthorized: •••• /?key=••••&sig=••••");
  expect(job.printed).not.toContain(PLANTED);
  for (const number of [0, 1, 2, 3, 5, 6]) expect(filesHolding(home, PLANTED + number)).toEqual([]);
  expect(readFileSync(join(cwd, "r.html"), "utf8")).not.toMatch(/planted[0-6]/);
});

test("a password that is written into a project is named by check, and stops a run before it starts", () => {
  const home = ownHome();
  const cwd = scratch({
    "samovar.yaml": `samovar: 1\nconnections: { dw: { type: postgres, password: "\${DW}" } }\nenvironments: { prod: { DW: ${PLANTED} } }`,
    "a.transform.yaml": chain({ Rows: { type: "generate-rows", count: 1 } }),
  });
  const results = ["run", "check"].map((command) => samovar([command, "a.transform.yaml"], { cwd }));
  expect(results.map(({ status }) => status)).toEqual([2, 1]);
  for (const { stdout, stderr } of results) {
    expect(stdout + stderr).toContain('written out in samovar.yaml, as DW of the environment "prod"');
    expect(stdout + stderr).not.toContain(PLANTED);
  }
  expect(filesHolding(home, PLANTED)).toEqual([]);
});
