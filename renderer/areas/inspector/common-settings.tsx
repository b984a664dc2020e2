import type { StepAnalysis } from "../../../shared/analysis.ts";
import type { Flow, Settings, Step } from "../../../shared/flow.ts";
import { defaultErrorFields, REJECTED } from "../../../shared/flow.ts";
import { dependencies, reachable } from "../../../shared/graph.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import { renameFields } from "../../state/design/rename.ts";
import { editStep } from "../../state/flows/store.ts";
import { Segmented, Select } from "../../controls/basics/index.ts";
import { Labelled } from "../../forms/controls/form-parts.tsx";
import { SchemaForm } from "../../forms/schema-form.tsx";
import { useState } from "react";
import { mayAnswerNo } from "../../../shared/job.ts";
import { withValueAt } from "../../../shared/setting-paths.ts";
import { mistypedIn } from "../../forms/model/numbers.ts";
import { counted } from "../../../shared/run-words.ts";

export interface StepProps {
  flow: Flow;
  step: Step;
  analysis?: StepAnalysis;
}

const count = (title: string, hints: SettingSchema = {}): SettingSchema => ({
  title,
  type: "integer",
  minimum: 0,
  ...hints,
});
const flag = (title: string, description: string): SettingSchema => ({ title, type: "boolean", description });
const group = (title: string, properties: SettingSchema["properties"], description?: string): SettingSchema => ({
  title,
  type: "object",
  properties,
  description,
});

const noLimit = { inline: true, placeholder: "No limit" };
const errorLimit = group(
  "Stop after",
  {
    rows: count("Failed rows", noLimit),
    percent: count("% of rows", { ...noLimit, type: "number", maximum: 100 }),
    afterRows: count("From row", {
      inline: true,
      placeholder: "1000",
      description: "The percentage is watched from this row on, and at the end.",
    }),
  },
  "The run fails once more rows than this have failed.",
);

const errorField = (title: string, key: keyof typeof defaultErrorFields, inline?: boolean): SettingSchema => ({
  title,
  type: "string",
  control: "new-field",
  default: defaultErrorFields[key],
  placeholder: "Left out",
  verbatim: true,
  inline,
});
const errorFields = group(
  "Error fields",
  {
    description: errorField("Description field", "description"),
    count: errorField("Count field", "count", true),
    field: errorField("Name field", "field", true),
    code: errorField("Code field", "code", true),
    source: errorField("File field", "source", true),
    line: errorField("Line field", "line", true),
    cell: errorField("Cell field", "cell", true),
  },
  "Added to each row that goes down the rejected hop. An empty name leaves that field out.",
);

const onNo: SettingSchema = {
  title: "If it answers no, and no hop is for that",
  type: "string",
  enum: ["fail", "end-branch"],
  labels: { fail: "Fail the job", "end-branch": "End its branch" },
  default: "fail",
};

const entrySettings = {
  checkpoint: flag("Checkpoint", "A failed job starts again after the last checkpoint that it passed."),
  parallel: flag("Start the next entries together", "Otherwise they run one after another."),
  timeoutSeconds: count("Time limit in seconds", { type: "number", minimum: 0.001, placeholder: "None" }),
  retry: group("Retry", {
    attempts: count("Attempts", { inline: true, placeholder: "1" }),
    delaySeconds: count("Wait (s)", {
      inline: true,
      type: "number",
      placeholder: "1",
      description: "Seconds before the second attempt.",
    }),
    backOff: count("Back-off", {
      inline: true,
      type: "number",
      minimum: 1,
      placeholder: "2",
      description: "Each wait is this many times the last.",
    }),
    afterCommit: flag("Also after a commit", "For a flow that skips the rows which a failed attempt has committed."),
  }),
};

const isMistyped = ({ mistyped = [] }: Step, key: keyof Step) => mistyped.some(({ path }) => path[0] === key);

/** A form for keys of the step itself, as against its settings. */
function StepKeys({ step, properties }: { step: Step; properties: Record<string, SettingSchema> }) {
  const { mistyped = [] } = step;
  const shown = mistyped.reduce<Settings>((values, { path, text }) => withValueAt(values, path, text), { ...step });
  function change(changed: Settings, typedAt?: string) {
    const own = mistypedIn({ properties }, changed, true);
    const all = [...mistyped.filter(({ path }) => !Object.hasOwn(properties, path[0])), ...own];
    const valid = own.reduce((values, { path }) => withValueAt(values, path, undefined), changed);
    const keys = Object.fromEntries(Object.keys(properties).map((key) => [key, valid[key]]));
    editStep(step.name, (draft) => Object.assign(draft, keys, { mistyped: all.length > 0 ? all : undefined }), typedAt);
  }
  return (
    <SchemaForm
      rename={(changes) => renameFields(step.name, changes)}
      literal
      schema={{ properties }}
      value={shown}
      onChange={change}
    />
  );
}

/** The steps that a hop or a wait could tie to this one without making a loop. */
function stepsNot(direction: "upstream" | "downstream", { flow, step }: StepProps): string[] {
  const barred = reachable(dependencies(flow), step.name, direction).add(step.name);
  return flow.steps.map(({ name }) => name).filter((name) => !barred.has(name));
}

export function FailureSettings(props: StepProps & { takesRows(step: string): boolean }) {
  const { flow, step } = props;
  const [choosing, setChoosing] = useState(false);
  const isErrorHop = ({ from, output }: Flow["hops"][number]) => from === step.name && output === REJECTED;
  const hop = flow.hops.find((each) => isErrorHop(each) && !each.disabled);
  const mode = hop || choosing ? "send" : (step.onError ?? "stop");
  function choose(chosen: typeof mode) {
    setChoosing(chosen === "send");
    if (chosen === "send") return;
    editStep(step.name, (draft, changed) => {
      draft.onError = chosen;
      if (hop) changed.hops = changed.hops.filter((each) => !isErrorHop(each));
    });
  }
  function sendTo(to: string) {
    setChoosing(false);
    editStep(step.name, (_, changed) => {
      changed.hops = [...changed.hops.filter((each) => !isErrorHop(each)), { from: step.name, output: REJECTED, to }];
    });
  }
  const fed = new Set(flow.hops.filter((each) => !isErrorHop(each) && each.output !== REJECTED).map(({ to }) => to));
  const targets = stepsNot("upstream", props).filter((name) => !fed.has(name) && props.takesRows(name));
  return (
    <section className="form-block">
      <div className="setting">
        <Labelled schema={{ title: "When a row fails" }} />
        <Segmented
          label="When a row fails"
          value={mode}
          deliberate
          onChange={choose}
          options={[
            { value: "stop", label: "Stop the run" },
            { value: "send", label: "Send to a step" },
            { value: "set-aside", label: "Set aside" },
          ]}
        />
        {mode === "send" && (
          <Select
            label="Step for failing rows"
            placeholder={targets.length > 0 ? "Choose a step…" : "First add a step for them to the canvas"}
            value={hop?.to}
            options={targets.map((name) => ({ value: name, label: name }))}
            onChange={sendTo}
          />
        )}
        {mode === "send" && !hop && <p className="form-note">Until one is chosen, nothing changes.</p>}
        {mode === "set-aside" && <p className="form-note">They are kept in the Errors tab, to fix and retry.</p>}
      </div>
      {(hop || step.onError === "set-aside" || isMistyped(step, "errorLimit")) && (
        <StepKeys step={step} properties={{ errorLimit }} />
      )}
    </section>
  );
}

export const advancedSummary = ({ copies = 1, roundRobin, waitFor = [], checkpoint }: Step) =>
  [
    copies > 1 && counted(copies, "copy"),
    roundRobin && "round-robin",
    waitFor.length > 0 && "waits",
    checkpoint && "checkpoint",
  ]
    .filter(Boolean)
    .join(" · ");

function WaitFor(props: StepProps) {
  const { name, waitFor = [] } = props.step;
  const others = stepsNot("downstream", props).filter((other) => !waitFor.includes(other));
  const set = (names: string[]) => editStep(name, (draft) => (draft.waitFor = names));
  return (
    <div className="setting">
      <Labelled
        schema={{
          title: "Wait for",
          description: "Start once these steps have finished, and their files and tables are committed.",
        }}
      />
      {waitFor.map((other) => (
        <label key={other} className="flag">
          <input type="checkbox" checked onChange={() => set(waitFor.filter((each) => each !== other))} />
          {other}
        </label>
      ))}
      <Select
        label="Wait for"
        placeholder={waitFor.length > 0 ? "Another step…" : "No step"}
        value=""
        options={others.map((other) => ({ value: other, label: other }))}
        onChange={(other) => set([...waitFor, other])}
      />
    </div>
  );
}

export function AdvancedSettings(props: StepProps) {
  const { flow, step, analysis } = props;
  const description: SettingSchema = { title: "Description", type: "string", control: "long-text", verbatim: true };
  if (flow.kind === "job") {
    const ofCheck = mayAnswerNo(step.type) || step.onNo ? { onNo } : undefined;
    return <StepKeys step={step} properties={{ ...ofCheck, ...entrySettings, description }} />;
  }
  const leaving = flow.hops.filter(({ from }) => from === step.name);
  const properties = {
    ...((analysis?.copies || step.copies || isMistyped(step, "copies")) && {
      copies: count("Copies", {
        minimum: 1,
        maximum: 256,
        placeholder: "1",
        description: "Connections or requests at the same time. Rows keep their order.",
      }),
    }),
    ...((leaving.length > 1 || step.roundRobin) && {
      roundRobin: flag("Round-robin", "Deal rows to the hops of an output in turn, in place of copying them to each."),
    }),
    ...(leaving.some(({ output }) => output === REJECTED) && { errorFields }),
    description,
  };
  return (
    <>
      <WaitFor {...props} />
      <StepKeys step={step} properties={properties} />
    </>
  );
}
