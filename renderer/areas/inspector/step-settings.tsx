import { useState } from "react";
import { WITH_GROUP } from "../../../shared/flow.ts";
import type { StepType } from "../../../shared/analysis.ts";
import type { Flow, Step } from "../../../shared/flow.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import { usePreview } from "../../state/design/preview.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { editStep, useStepTypes } from "../../state/flows/store.ts";
import { Button, IconButton, StepIcon, toast } from "../../controls/basics/index.ts";
import { runCommand } from "../../controls/commands/registry.ts";
import { AdvancedSettings, advancedSummary, FailureSettings } from "./common-settings.tsx";
import { TextBox } from "../../forms/controls/text-box.tsx";
import { ProblemList, Prose } from "../../forms/controls/form-parts.tsx";
import { StepAdvice } from "./step-advice.tsx";
import { OutputFields } from "./output-fields.tsx";
import { renameFields, renameStep } from "../../state/design/rename.ts";
import { propertiesOf } from "../../forms/model/schema.ts";
import { SchemaForm } from "../../forms/schema-form.tsx";
import { runStepAction } from "../../state/design/step-actions.ts";

function ActionButton({ step, action }: { step: string; action: StepType["actions"][number] }) {
  const [busy, setBusy] = useState(false);
  async function run() {
    setBusy(true);
    await runStepAction(step, action.name);
    setBusy(false);
  }
  const icon = busy
    ? "loader-circle"
    : action.name === "detect"
      ? "scan-search"
      : /sql/i.test(action.label)
        ? "code"
        : "wand-sparkles";
  return (
    <Button icon={icon} aria-busy={busy} onClick={() => void run()}>
      {action.label}
    </Button>
  );
}

function Help({ type }: { type: StepType }) {
  const explained = propertiesOf(type.schema).filter(({ schema }) => schema.description && !schema.importedOnly);
  return (
    <section className="inspector-help" aria-label="Help">
      <p>
        <Prose text={type.help} />
      </p>
      {explained.map(({ key, schema }) => (
        <p key={key}>
          <b>{schema.title}.</b> <Prose text={schema.description} />
        </p>
      ))}
      <Button icon="book-open" onClick={() => runCommand("help.manual")}>
        Open in the manual
      </Button>
    </section>
  );
}

export function StepSettings({ flow, step }: { flow: Flow; step: Step }) {
  const { name } = step;
  const type = useStepTypes().find((each) => each.type === step.type && each.flowKind === flow.kind);
  const whole = useAnalysis();
  const analysis = whole?.steps[name];
  const input = usePreview((state) => state.input);
  const tables = usePreview((state) => (state.failure ? undefined : state.preview?.tables));
  const [helping, setHelping] = useState(type !== undefined && propertiesOf(type.schema).length === 0);
  const problems = whole?.problems.filter((problem) => problem.step === name) ?? [];
  const placed = problems.filter(({ setting }) => setting?.length && type?.schema.properties?.[setting[0]]);
  const common = { flow, step, analysis };

  const actionsAt = (path: SettingPath) =>
    type?.actions
      .filter(({ at }) => at === path.join("."))
      .map((action) => <ActionButton key={action.name} step={name} action={action} />);
  function rename(to: string) {
    const refusal = renameStep(name, to.trim());
    if (refusal) toast(refusal, "error");
  }
  const unknown = Object.keys(step.settings).filter((key) => type && !type.schema.properties?.[key]);
  return (
    <>
      <header className="inspector-head">
        <StepIcon type={type} />
        <TextBox label="Step name" value={name} whenDone onChange={rename} />
        <span className="muted truncate">{type?.label ?? step.type}</span>
        {type && (
          <IconButton
            icon="circle-help"
            label="Help on this step"
            aria-pressed={helping}
            onClick={() => setHelping(!helping)}
          />
        )}
      </header>
      <div className="inspector-body">
        {helping && type && <Help type={type} />}
        <div className="inspector-notices">
          {step.description && <p className="muted">{step.description}</p>}
          {analysis?.active === false && (
            <p className="muted">
              {step.disabled === WITH_GROUP
                ? "Its group is disabled, so it does not run."
                : step.disabled
                  ? "It is disabled, so it does not run."
                  : "Nothing that runs leads here. Draw a hop to it."}
            </p>
          )}
          <ProblemList problems={problems.filter((problem) => !placed.includes(problem))} />
          {unknown.map((key) => (
            <Button key={key} onClick={() => editStep(name, (draft) => delete draft.settings[key])}>
              Remove the setting "{key}"
            </Button>
          ))}
          {!type && <pre>{JSON.stringify(step.settings, undefined, 2)}</pre>}
        </div>
        <SchemaForm
          schema={type?.schema ?? {}}
          value={step.settings}
          onChange={(settings, typedAt) => editStep(name, (draft) => (draft.settings = settings), typedAt)}
          problems={placed}
          step={analysis && { ...analysis, name }}
          preview={{ input, tables: tables ?? [] }}
          actionsAt={actionsAt}
          rename={(changes, andThen) => renameFields(name, changes, andThen)}
          advanced={{ content: <AdvancedSettings {...common} />, summary: advancedSummary(step) }}
        >
          {type?.advises && <StepAdvice key={name} step={name} />}
          {analysis?.hasPosition && (
            <div>
              <Button icon="bookmark" onClick={() => runCommand("run.cursors")}>
                Show how far it has been loaded
              </Button>
            </div>
          )}
          {flow.kind === "transformation" && (
            <FailureSettings {...common} takesRows={(other) => whole?.steps[other]?.inputs.length !== 0} />
          )}
        </SchemaForm>
        {flow.kind === "transformation" && <OutputFields step={name} />}
      </div>
    </>
  );
}
