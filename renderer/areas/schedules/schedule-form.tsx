import { useCallback, useState } from "react";
import type { ProjectFlow } from "../../../shared/api/workspace.ts";
import type { Parameter, Settings } from "../../../shared/flow.ts";
import type { ProjectSettings } from "../../../shared/project.ts";
import { cronOf, dailyOf, dayChoices, describeTiming } from "../../../shared/schedule-words.ts";
import type { Schedule } from "../../../shared/schedules.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { SchemaForm } from "../../forms/schema-form.tsx";
import { host } from "../../host.ts";

const TYPING_MILLISECONDS = 150;

const triggers = {
  daily: "At a time of day",
  everySeconds: "At an interval",
  cron: "By a cron pattern",
  file: "When a file arrives",
  after: "After another flow succeeds",
};

type Trigger = keyof typeof triggers;

const choice = (title: string, labels: Record<string, string>, more?: SettingSchema): SettingSchema => ({
  title,
  type: "string",
  enum: Object.keys(labels),
  labels,
  ...more,
});

const namesAsLabels = (names: string[]) => Object.fromEntries(names.map((name) => [name, name]));

const only = (...chosen: Trigger[]) => ({ when: { trigger: chosen } });

function schemaOf(flows: string[], environments: string[], parameters: Record<string, Parameter>): SettingSchema {
  const zones = namesAsLabels(["UTC", ...Intl.supportedValuesOf("timeZone")]);
  const values = Object.entries(parameters).map(([name, each]): [string, SettingSchema] => [
    name,
    { title: name, type: "string", placeholder: each.default, description: each.description },
  ]);
  const days = ["*", "1-5", "0,6", "1", "2", "3", "4", "5", "6", "0"];
  return {
    required: ["flow", "trigger", "days", "after"],
    properties: {
      flow: choice("Flow", namesAsLabels(flows)),
      trigger: choice("Runs", triggers),
      days: choice("Days", dayChoices, { enum: days, inline: true, ...only("daily") }),
      time: {
        title: "Time",
        type: "string",
        inline: true,
        placeholder: "As in 02:30",
        verbatim: true,
        ...only("daily"),
      },
      everySeconds: { title: "Seconds between runs", type: "integer", minimum: 1, ...only("everySeconds") },
      cron: {
        title: "Cron pattern",
        type: "string",
        verbatim: true,
        description:
          "Minute, hour, day of the month, month and day of the week. 0 6 1 * * is 06:00 on each month's first day.",
        ...only("cron"),
      },
      file: {
        title: "File",
        type: "string",
        placeholder: "As in inbox/*.csv",
        description: "From the project's folder. The flow runs once for each file that arrives.",
        ...only("file"),
      },
      after: choice("After", namesAsLabels(flows), only("after")),
      zone: choice("Time zone", zones, {
        placeholder: "The server's",
        ...only("daily", "cron", "everySeconds", "file"),
      }),
      afterZone: choice("Time zone", zones, {
        placeholder: "That of the run before",
        description: "With another zone, ${SCHEDULED_DATE} may be another day than in the run before.",
        ...only("after"),
      }),
      ...(environments.length > 0 && {
        environment: choice("Environment", namesAsLabels(environments), { placeholder: "The project's default" }),
      }),
      ...(values.length > 0 && {
        parameters: {
          title: "Parameters",
          type: "object",
          description: "A value may use variables, such as ${SCHEDULED_DATE} for the day that the run stands for.",
          properties: Object.fromEntries(values),
        },
      }),
      overlap: choice(
        "While the run before is still going",
        { wait: "Wait for it", skip: "Skip this time", allow: "Run beside it" },
        { default: "wait", advanced: true },
      ),
      lateMinutes: {
        title: "Late after, in minutes",
        type: "number",
        placeholder: "Never",
        description: "A run that has not ended this long after its time shows as late, and alerts.",
        advanced: true,
      },
      settleSeconds: {
        title: "Seconds that the file must stay unchanged",
        type: "number",
        advanced: true,
        ...only("file"),
      },
      grownFiles: choice(
        "A file that grows after its run",
        { fail: "Fails, as its rows could be loaded twice", run: "Runs again" },
        { default: "fail", advanced: true, ...only("file") },
      ),
      disabled: { title: "Disabled", type: "boolean", default: false, advanced: true },
    },
  };
}

function formOf(schedule: Schedule): Settings {
  const daily = dailyOf(schedule.cron);
  const trigger = daily ? "daily" : (["everySeconds", "file", "after"] as const).find((key) => key in schedule);
  const afterZone = trigger === "after" ? schedule.zone : undefined;
  return { time: "02:00", days: "*", everySeconds: 3600, ...schedule, ...daily, afterZone, trigger: trigger ?? "cron" };
}

/** The form remembers what was typed for each trigger, and the schedule has only the chosen one's. */
function scheduleOf(form: Settings): Schedule {
  const { trigger, time = "", days, cron = "", everySeconds = 0, file = "", settleSeconds, after = "", ...more } = form;
  const { afterZone, grownFiles, ...rest } = more;
  if (trigger === "after") rest.zone = afterZone;
  const isTime = /^([01]?\d|2[0-3]):[0-5]\d$/.test(time as string);
  const timing = {
    daily: { cron: isTime ? cronOf({ time: time as string, days: days as string }) : "" },
    everySeconds: { everySeconds },
    cron: { cron },
    file: { file, settleSeconds, grownFiles },
    after: { after },
  }[trigger as Trigger];
  const isGiven = ([key, value]: [string, unknown]) =>
    value !== undefined && (key !== "parameters" || Object.keys(value!).length > 0);
  return Object.fromEntries(Object.entries({ flow: rest.flow, ...timing, ...rest }).filter(isGiven)) as never;
}

function lackOf({ cron, everySeconds, file, after }: Schedule, trigger: unknown): string | undefined {
  if (cron === "") return trigger === "daily" ? "Give a time such as 02:30" : "Give a cron pattern such as 30 2 * * *";
  if (everySeconds === 0) return "Give the seconds between runs";
  if (file === "") return "Give the file to wait for";
  return after === "" ? "Choose the flow to wait for" : undefined;
}

function NextTimes({ name, settings, lack }: { name: string; settings: ProjectSettings; lack?: string }) {
  const schedule = settings.schedules![name];
  const ask = useCallback(
    async () => ({ zone: settings.schedules![name].zone, times: await host.nextTimes(settings, name) }),
    [settings, name],
  );
  const { answer, error } = useAnswer(lack ? undefined : ask, TYPING_MILLISECONDS);
  const problem = lack ?? error;
  const timeZone = answer?.zone === "local" ? undefined : answer?.zone;
  const format = (time: number, parts: Intl.DateTimeFormatOptions) =>
    new Date(time).toLocaleString("en-GB", { timeZone, ...parts });
  const second = answer?.times.some((time) => time % 60_000 > 0) ? "2-digit" : undefined;
  return (
    <aside className="next-times" aria-label="Next times">
      <h3 className="section-title">{problem || answer?.times.length === 0 ? "When it runs" : "Next five times"}</h3>
      {problem ? <p role="alert">{problem}</p> : <p>{describeTiming(schedule)}</p>}
      <ol>
        {answer?.times.map((time) => (
          <li key={time}>
            <span>{format(time, { weekday: "short", day: "numeric", month: "short", year: "numeric" })}</span>
            <strong>{format(time, { hour: "2-digit", minute: "2-digit", second })}</strong>
          </li>
        ))}
      </ol>
      {Boolean(answer?.times.length) && (
        <p className="muted">{timeZone ?? "On this machine's clock. A server goes by its own."}</p>
      )}
      {schedule.disabled && <p className="muted">It is disabled, and starts nothing.</p>}
    </aside>
  );
}

interface Props {
  name: string;
  settings: ProjectSettings;
  flows: ProjectFlow[];
  onChange(schedule: Schedule): void;
}

export function ScheduleForm({ name, settings, flows, onChange }: Props) {
  const schedule = settings.schedules![name];
  const [form, setForm] = useState(() => formOf(schedule));
  const file = flows.find(({ path }) => path === schedule.flow)?.file;
  const { answer: stored } = useAnswer(useCallback(async () => (file ? host.readFlow(file) : undefined), [file]));
  // One that the flow no longer has is shown too, so that it can be emptied.
  const given = Object.keys(schedule.parameters ?? {}).map((parameter) => [parameter, {}]);
  const parameters = { ...Object.fromEntries(given), ...(stored && "flow" in stored && stored.flow.parameters) };
  function change(changed: Settings) {
    const kept = changed.flow === form.flow ? changed : { ...changed, parameters: undefined };
    const { cron } = scheduleOf(kept);
    setForm(kept.trigger === "daily" && cron ? { ...kept, cron } : kept);
    onChange(scheduleOf(kept));
  }
  const paths = flows.map(({ path }) => path);
  return (
    <div className="schedule-form">
      <SchemaForm
        schema={schemaOf(paths, Object.keys(settings.environments ?? {}), parameters)}
        value={form}
        onChange={change}
      />
      <NextTimes name={name} settings={settings} lack={lackOf(schedule, form.trigger)} />
    </div>
  );
}
