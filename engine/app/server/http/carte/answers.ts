// The XML in which Carte answers, with the tags that its clients read.
import * as os from "node:os";
import { gzipSync } from "node:zlib";
import type { StepCounts, StepMetrics } from "../../../../../shared/run.ts";
import type { RunRecord } from "../../../../../shared/run-record.ts";
import { formatTime } from "../../../../../shared/run-words.ts";
import type { ServerRun } from "../../../../../shared/server-api.ts";
import { hasEnded } from "../../../../../shared/server-api.ts";
import type { Tags } from "../../../../kettle/mapping/write-xml.ts";
import { element, formatXml } from "../../../../kettle/mapping/write-xml.ts";

export interface LogPart {
  from: number;
  to: number;
  text: string;
}

/** XML 1.0 has no way to write the control characters that an error may quote. */
export const xmlOf = (tag: string, tags: Tags) =>
  `<?xml version="1.0" encoding="UTF-8"?>\n${formatXml(element(tag, tags), ({ content }) =>
    content.replace(/[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu, "\ufffd"),
  )}`;

export const webResult = (result: "OK" | "ERROR", message: string, id = "") =>
  xmlOf("webresult", { result, message, id });

const runWords = {
  queued: "Waiting",
  running: "Running",
  success: "Finished",
  failure: "Finished (with errors)",
  stopped: "Stopped",
  killed: "Stopped (with errors)",
};

const stepWords = { idle: "Idle", running: "Running", finished: "Finished", failed: "Stopped", stopped: "Stopped" };

function stepStatus(step: StepMetrics, elapsed: number): Tags {
  const seconds = elapsed / 1000;
  return {
    stepname: step.step,
    copy: step.copy,
    linesRead: step.read,
    linesWritten: step.written,
    linesInput: step.input,
    linesOutput: step.output,
    linesUpdated: step.updated,
    linesRejected: step.rejected,
    errors: step.errors,
    statusDescription: stepWords[step.state],
    seconds: seconds.toFixed(1),
    speed: seconds > 0 ? Math.round(Math.max(step.read, step.written) / seconds) : "-",
    priority: "-",
    stopped: stepWords[step.state] === "Stopped",
    paused: false,
  };
}

function resultOf({ id, status, rejected }: ServerRun, metrics: StepMetrics[]): Tags {
  const sum = (count: keyof StepCounts) => metrics.reduce((all, step) => all + step[count], 0);
  const most = (count: keyof StepCounts) => metrics.reduce((all, step) => Math.max(all, step[count]), 0);
  const errors = status === "failure" || status === "killed" ? 1 : 0;
  return {
    lines_input: sum("input"),
    lines_output: sum("output"),
    lines_read: most("read"),
    lines_written: most("written"),
    lines_updated: sum("updated"),
    lines_rejected: rejected,
    lines_deleted: metrics.reduce((all, { deleted = 0 }) => all + deleted, 0),
    nr_errors: errors,
    result: status === "success",
    exit_status: errors,
    is_stopped: status === "stopped" || status === "killed",
    log_channel_id: id,
  };
}

export function runStatus(run: ServerRun, record?: RunRecord, log: LogPart = { from: 0, to: 0, text: "" }): Tags {
  const { metrics = [], elapsed = 0 } = record ?? {};
  const isJob = run.kind === "job";
  return {
    [isJob ? "jobname" : "transname"]: run.name,
    id: run.id,
    status_desc: runWords[run.status],
    error_desc: run.error?.message ?? "",
    log_date: formatTime(run.startedAt ?? run.queuedAt).replaceAll("-", "/"),
    ...(!isJob && { paused: false, stepstatuslist: { stepstatus: metrics.map((step) => stepStatus(step, elapsed)) } }),
    first_log_line_nr: log.from,
    last_log_line_nr: log.to,
    result: hasEnded(run) ? resultOf(run, metrics) : undefined,
    // Clients expect the marks of a CDATA section as text, and take them off themselves.
    logging_string: `<![CDATA[${gzipSync(log.text).toString("base64")}]]>`,
  };
}

export function serverStatus(runs: ServerRun[]): string {
  const { user, system } = process.cpuUsage();
  const ofKind = (kind: ServerRun["kind"]) => runs.filter((run) => run.kind === kind).map((run) => runStatus(run));
  return xmlOf("serverstatus", {
    statusdesc: "Online",
    memory_free: os.freemem(),
    memory_total: os.totalmem(),
    cpu_cores: os.availableParallelism(),
    cpu_process_time: (user + system) * 1000,
    uptime: Math.round(process.uptime() * 1000),
    load_avg: os.loadavg()[0],
    os_name: os.type(),
    os_version: os.release(),
    os_arch: os.machine(),
    transstatuslist: { transstatus: ofKind("transformation") },
    jobstatuslist: { jobstatus: ofKind("job") },
  });
}
