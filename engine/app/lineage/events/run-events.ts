import { hash } from "node:crypto";
import { basename, relative, sep } from "node:path";
import type { Flow } from "../../../../shared/flow.ts";
import type { RunRecord } from "../../../../shared/run-record.ts";
import type { Logger } from "../../../base/logger.ts";
import { keepSecret } from "../../../base/secrets.ts";
import { Environment } from "../../../sdk/environment/environment.ts";
import type { Touches } from "../../../sdk/environment/touches.ts";
import { rootRun, startOf } from "../../../storage/history/folder.ts";
import { traceFlow } from "../trace-flow.ts";
import { datasetsOf, facet, PRODUCER } from "./datasets.ts";
import type { Endpoint } from "./sender.ts";
import { Sender } from "./sender.ts";

const SCHEMA = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent";
const USUAL_PATH = "/api/v1/lineage";

/** By the run at the top, for all those below it on this thread. */
const senders = new Map<string, Sender>();

/** A UUID of version 7, which starts with a time. A child works out its parent's from its own id. */
function uuidOf(run: string): string {
  const time = (startOf(rootRun(run)) || 0).toString(16).padStart(12, "0");
  const rest = hash("sha256", run);
  return `${time.slice(0, 8)}-${time.slice(8)}-7${rest.slice(0, 3)}-8${rest.slice(3, 6)}-${rest.slice(6, 18)}`;
}

function endpointOf(environment: Environment): Endpoint | undefined {
  const { endpoint, token } = environment.data.project!.settings.lineage!;
  const address = environment.expand(endpoint);
  if (address === "") return undefined;
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    throw new Error("its endpoint is not an http or https address");
  const url = new URL(address);
  if (url.pathname === "/") url.pathname = USUAL_PATH;
  const given = token && environment.expand(token);
  return { url, token: given && keepSecret(given), environment };
}

/** Sends the event of a run's start. Gives the way to send that of its end. */
export function startEvents(
  { flow, environment, log, parentFile }: { flow: Flow; environment: Environment; log: Logger; parentFile?: string },
  { id, startedAt }: RunRecord,
) {
  const endpoint = endpointOf(environment);
  if (!endpoint) return undefined;
  const { data } = environment;
  const { folder, repository, settings } = data.project!;
  const namespace = environment.expand(settings.lineage!.namespace ?? settings.name ?? basename(folder));
  const jobOf = (file: string) => ({ namespace, name: relative(repository ?? folder, file).replaceAll(sep, "/") });
  const sender = senders.get(rootRun(id)) ?? new Sender();
  senders.set(rootRun(id), sender);
  // Tracing a job sets variables, so it gets a copy of those that the run started with.
  const asStarted = new Environment({ ...data, variables: new Map(data.variables) });
  const parent =
    parentFile &&
    facet("1-2-0", "ParentRunFacet", { run: { runId: uuidOf(id.replace(/\.\d+$/, "")) }, job: jobOf(parentFile) });
  const jobType = facet("2-0-4", "JobTypeJobFacet", {
    processingType: "BATCH",
    integration: "SAMOVAR",
    jobType: flow.kind.toUpperCase(),
  });

  function send(eventType: string, time: number, content: object): void {
    const event = {
      eventType,
      eventTime: new Date(time).toISOString(),
      run: { runId: uuidOf(id), facets: { parent } },
      job: { ...jobOf(data.file), facets: { jobType } },
    };
    sender.send({ ...event, ...content, producer: PRODUCER, schemaURL: SCHEMA }, endpoint!);
  }

  send("START", startedAt, {});
  return async ({ state, committed }: RunRecord, touches: Touches) => {
    const endedAt = Date.now();
    const hasEffect = state === "success" || committed;
    try {
      const findings = () => ({ touches, seenAt: startedAt });
      const trace = hasEffect ? await traceFlow(flow, asStarted, { findings, alone: true }) : undefined;
      const seen = trace?.accesses.filter(({ seenAt }) => seenAt) ?? [];
      const type = state === "success" ? "COMPLETE" : state === "stopped" ? "ABORT" : "FAIL";
      send(type, endedAt, { inputs: datasetsOf(seen, "reads"), outputs: datasetsOf(seen, "writes") });
    } finally {
      const trouble = id === rootRun(id) && senders.delete(id) && (await sender.close());
      if (trouble) log.warn(trouble);
    }
  };
}
