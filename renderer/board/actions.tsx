// What an operator can do. Each says for itself what went wrong.
import { flowLabel } from "../../shared/flow-files.ts";
import type { RunRecord } from "../../shared/run-record.ts";
import { counted, describeCutOff, formatTime } from "../../shared/run-words.ts";
import type { Backfilled, FlowView, ProjectState, ScheduleView, ServerRun } from "../../shared/server-api.ts";
import { ask, toast, toastError } from "../controls/basics/index.ts";
import { pollNow } from "../controls/basics/use-polled.ts";
import { request } from "../server.ts";
import { addressOf, goTo } from "../state/window/place.ts";
import { showFormDialog, Text } from "./form.tsx";

const PARAMETER = "parameter ";

const action =
  <Values extends unknown[]>(work: (...values: Values) => Promise<unknown>) =>
  (...values: Values) =>
    void work(...values).then(pollNow, toastError);

const startAndShow = async (path: string, body?: unknown) =>
  goTo({ run: (await request<{ id: string }>("POST", path, body)).id });

const pathOf = ({ name }: ScheduleView) => `schedules/${encodeURIComponent(name)}`;

/** Asks for the values, which start as those of an `earlier` run if there is one. */
export const startFlow = action(async (flow: string, earlier?: ServerRun) => {
  const [{ parameters }, { environments }] = await Promise.all([
    request<FlowView>("GET", `flow?${new URLSearchParams({ path: flow }).toString()}`),
    request<ProjectState>("GET", "project"),
  ]);
  const declared = Object.entries(parameters);
  const fields = (
    <>
      {declared.length === 0 && <p className="muted">It has no parameters.</p>}
      {declared.map(([name, parameter]) => (
        <Text
          key={name}
          name={PARAMETER + name}
          label={name}
          hint={parameter.description}
          placeholder={parameter.default}
          defaultValue={earlier?.parameters[name]}
          autoComplete="off"
        />
      ))}
      {environments.length > 0 && (
        <label>
          Environment
          <select className="input" name="environment" defaultValue={earlier?.environment}>
            <option value="">The project’s default</option>
            {environments.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
      )}
    </>
  );
  await showFormDialog({
    title: `Run ${flowLabel(flow)}`,
    button: "Run",
    fields,
    submit(values) {
      const given = declared.map(([name]) => [name, values[PARAMETER + name]]).filter(([, value]) => value !== "");
      return startAndShow("runs", {
        flow,
        parameters: Object.fromEntries(given),
        environment: values.environment || undefined,
      });
    },
  });
});

export const stopRun = action(async ({ id, flow, status }: ServerRun) => {
  const text = status === "queued" ? "It leaves the queue, and does not run." : "What it has not committed is undone.";
  if (await ask(`Stop ${flowLabel(flow)}?`, text, ["Stop"])) await request("POST", `runs/${id}/stop`);
});

/** Of one flow, or of all if `flow` is empty. Runs that are queued while the question is open stay. */
export const stopQueued = action(async (flow: string) => {
  const queued: ServerRun[] = [];
  let page: ServerRun[];
  do {
    const query = addressOf({ flow, status: "queued", limit: "1000", before: queued.at(-1)?.id });
    page = await request<ServerRun[]>("GET", `runs${query}`);
    queued.push(...page);
  } while (page.length > 0);
  const text = "They leave the queue, and do not run. Any that has started meanwhile is stopped.";
  if (await ask(`Stop ${counted(queued.length, "queued run")}?`, text, ["Stop"]))
    for (const { id } of queued) await request("POST", `runs/${id}/stop`);
});

export const resumeRun = action(async ({ id, flow, kind }: ServerRun, record?: RunRecord) => {
  if (record?.unknownCommit && kind !== "job") {
    const doubt = `${describeCutOff(record)}. If the rows are there, resuming loads them twice.`;
    if (await ask(`Resume ${flowLabel(flow)}?`, doubt, ["They are not there: resume"]))
      await startAndShow(`runs/${id}/resume`, { checked: true });
    return;
  }
  const text =
    "It runs again with the same values, from its checkpoint if it has one. Otherwise it begins at the start, and repeats any work that it had committed.";
  const kept = record && (record.kept ?? record.unknownCommit) ? `${describeCutOff(record)}. ` : "";
  const answer = await ask(`Resume ${flowLabel(flow)}?`, kept + text, ["Run from the start", "Resume"]);
  if (answer) await startAndShow(`runs/${id}/resume`, answer === "Resume" ? {} : { fromStart: true });
});

export const togglePause = action((schedule: ScheduleView) =>
  request("POST", `${pathOf(schedule)}/${schedule.paused ? "resume" : "pause"}`),
);

export const runSchedule = action(async (schedule: ScheduleView) => {
  const text = `${flowLabel(schedule.flow)} runs once with this schedule’s values. Its times stay as they are.`;
  if (await ask(`Run ${schedule.name} now?`, text, ["Run"])) await startAndShow(`${pathOf(schedule)}/run`);
});

export const backfill = action((schedule: ScheduleView) => {
  const yesterday = formatTime(Date.now() - 86_400_000).slice(0, 10);
  return showFormDialog({
    title: `Backfill ${schedule.name}`,
    button: "Queue the runs",
    fields: (
      <>
        <p className="muted">It runs once for each of its times on these days, the oldest first.</p>
        <Text name="from" label="First day" type="date" defaultValue={yesterday} required />
        <Text name="to" label="Last day" type="date" defaultValue={yesterday} required />
        <label className="tick">
          <input type="checkbox" name="again" /> Also the times that have had a successful run
        </label>
        <label>
          Times that are in doubt
          <select className="input" name="inDoubt">
            <option value="">Name them, and queue nothing</option>
            <option value="skip">Skip them</option>
            <option value="run">Run them</option>
          </select>
          <small className="muted">Their rows may be loaded already, as after a run that was cut off.</small>
        </label>
      </>
    ),
    async submit({ from, to, again, inDoubt }) {
      const body = { from, to, again: again !== undefined, inDoubt: inDoubt || undefined };
      const { ids, leftOut } = await request<Backfilled>("POST", `${pathOf(schedule)}/backfill`, body);
      const rest = leftOut > 0 ? `, and left out ${counted(leftOut, "time")}` : "";
      toast(ids.length > 0 ? `Queued ${counted(ids.length, "run")}${rest}` : "No time on those days is left to run");
    },
  });
});
