import { Readable } from "node:stream";
import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import type { BoardApi } from "../../../../../shared/api/board.ts";
import { encodeMessage } from "../../../../../shared/codec.ts";
import { logLevels } from "../../../../../shared/run.ts";
import type { Role } from "../../../../../shared/server-api.ts";
import { messageOf } from "../../../../base/errors.ts";
import { sharedState } from "../../../../base/shared-state.ts";
import { rejectsAsCsv } from "../../../../storage/history/reject-export.ts";
import { runStore } from "../../../../storage/history/store.ts";
import { windowFile } from "../../../host/window-files.ts";
import { settleRerun } from "../../../rejects/reruns.ts";
import { openCauses, settleUncertain } from "../../../rejects/retry.ts";
import { serverOverview } from "../../board/overview.ts";
import { RunViews } from "../../board/run-views.ts";
import { Refusal } from "../../refusal.ts";
import type { App, RouteContext } from "../context.ts";

const hide = true;
const text = z.string().max(1000);
const index = z.int().min(0);
const pageSize = index.max(1000);
const settled = z.tuple([text, text, z.enum(["waiting", "retried"])]);
const logFilter = z.object({
  search: text.optional(),
  level: z
    .enum([...logLevels, "warning"])
    .exclude(["nothing"])
    .optional(),
  step: text.optional(),
});

function pageRoutes(app: App): void {
  async function send(reply: FastifyReply, path: string) {
    const file = await windowFile(path, "window/board");
    if (!file) throw new Refusal(404, path ? "There is no such file" : "The board is not built. Run: npm run build");
    return reply.headers(file.headers).send(file.body);
  }
  const config = { role: "anyone" } as const;
  app.get("/", { config, schema: { hide } }, (_, reply) => send(reply, ""));
  app.get("/assets/:name", { config, schema: { hide, params: z.object({ name: text }) } }, ({ params }, reply) =>
    send(reply, `assets/${params.name}`),
  );
}

function refuse(error: unknown): never {
  throw new Refusal(400, messageOf(error));
}

/** The board's page, and the calls that only it makes. They are no part of the JSON API. */
export default function routes(app: App, context: RouteContext): void {
  const { audit } = context;
  const views = new RunViews(context);
  app.addHook("onClose", async () => views.close());
  pageRoutes(app);

  type Answer<Name extends keyof BoardApi, Values> = (
    values: Values,
    request: FastifyRequest,
  ) => ReturnType<BoardApi[Name]>;

  /** Its body is the list of its arguments. */
  function call<Name extends keyof BoardApi, Values>(
    name: Name,
    role: Role,
    body: z.ZodType<Values>,
    answer: Answer<Name, Values>,
  ): void {
    app.post(`/board/${name}`, { config: { role }, schema: { hide, body } }, async (request, reply) =>
      reply.type("application/json").send(encodeMessage(await answer(request.body as Values, request))),
    );
  }

  /** A call whose first argument is a run. */
  function runCall<Name extends keyof BoardApi, Values extends [string, ...unknown[]]>(
    name: Name,
    role: Role,
    body: z.ZodType<Values>,
    answer: Answer<Name, Values>,
  ): void {
    const ofOwnRun = (values: Values, request: FastifyRequest) =>
      views.demandOwn(values[0]).then(() => answer(values, request) as unknown) as ReturnType<BoardApi[Name]>;
    call(name, role, body, ofOwnRun);
  }

  const onlyRun = z.tuple([text]);
  call("overview", "viewer", z.tuple([index.min(1).max(24 * 31)]), ([hours], { caller }) =>
    serverOverview(context, hours, caller),
  );
  call("listRuns", "viewer", z.tuple([text, index.max(50)]), async ([flow, most], { caller }) =>
    (await views.ofFlow(flow, most)).map((record) => views.shown(record, caller)),
  );
  runCall("drawing", "viewer", onlyRun, ([run]) => views.drawing(run));
  runCall("readRun", "viewer", onlyRun, async ([run], { caller }) => views.shown(await views.read(run), caller));
  call("findRun", "viewer", onlyRun, ([run], { caller }) => views.find(run, caller));
  runCall("childRuns", "viewer", onlyRun, async ([run], { caller }) =>
    (await runStore.children(run)).map((record) => views.shown(record, caller)),
  );
  runCall("runSnapshots", "viewer", z.tuple([text, z.number()]), async ([run, after]) =>
    (await runStore.snapshots(run)).filter(({ at }) => at > after),
  );

  runCall("readLog", "operator", z.tuple([text, logFilter, index, pageSize]), (page) => runStore.readLog(...page));
  runCall("rejectCauses", "operator", onlyRun, async ([run]) => openCauses(await runStore.read(run)));
  runCall("rejectedRows", "operator", z.tuple([text, index, index, pageSize]), async ([run, ...page]) =>
    (await runStore.rejectedRows(run)).page(...page),
  );
  runCall("sourceLine", "operator", z.tuple([text, index]), async ([run, row]) => {
    const { sourceLine } = await import("../../../rejects/source-line.ts");
    return sourceLine(run, row).catch(refuse);
  });
  runCall("rejectAdvice", "operator", z.tuple([text, index], z.unknown()), ([run, cause]) => views.advice(run, cause));

  const edit = z.tuple([text, index, index, z.string().nullable()]);
  runCall("editRejectedRow", "operator", edit, async ([run, row, field, value], request) => {
    const { editRejectedRow } = await import("../../../rejects/reject-edits.ts");
    await editRejectedRow(run, row, field, value).catch(refuse);
    await sharedState()?.save();
    await audit(request, "edit row", `${run} row ${row + 1} field ${field + 1}`);
  });
  runCall("settleUncertain", "operator", settled, async (values, request) => {
    await settleUncertain(...values);
    await sharedState()?.save();
    await audit(request, "settle rows", values.join(" "));
  });
  runCall("settleRerun", "operator", settled, async (values, request) => {
    await settleRerun(...values);
    await sharedState()?.save();
    await audit(request, "settle rows", values.join(" "));
  });
  const retried = z.tuple([z.strictObject({ run: text, step: text, after: text })]);
  call("queueRetry", "operator", retried, async ([rows], request) => {
    await views.demandOwn(rows.run);
    await views.demandOwn(rows.after);
    const id = await views.queueRetry(rows, request.caller.name);
    await audit(request, "retry rows", `${rows.run} ${id}`);
    return id;
  });

  const querystring = z.strictObject({ run: text, cause: z.coerce.number().int().min(0) });
  app.get(
    "/board/rejected.csv",
    { config: { role: "operator" }, schema: { hide, querystring } },
    async (request, reply) => {
      const { run, cause } = request.query;
      await views.demandOwn(run);
      const rows = await runStore.rejectedRows(run);
      await audit(request, "export rows", run);
      function* pieces() {
        yield "\uFEFF";
        for (const piece of rejectsAsCsv([rows], { cause })) yield piece.text;
      }
      return reply.type("text/csv; charset=utf-8").send(Readable.from(pieces()));
    },
  );
}
