import { useState } from "react";
import type { RunInputs } from "../../../shared/run.ts";
import { logLevels } from "../../../shared/run.ts";
import { levelLabels } from "../../../shared/run-words.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import { runCommand } from "../../controls/commands/registry.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { useProject } from "../../state/flows/store.ts";

import { Button, Dialog, toastError } from "../../controls/basics/index.ts";
import { chooseEnvironment, setRunInputs } from "../../state/project/run-inputs.ts";
import { SchemaForm } from "../../forms/schema-form.tsx";
import { demandApplied } from "../../state/flows/unapplied.ts";
import { ownValue } from "../../../shared/names.ts";

const text: SettingSchema = { type: "string", verbatim: true };

const only = (values: Record<string, string> = {}, keep: (name: string) => boolean) =>
  Object.fromEntries(Object.entries(values).filter(([name]) => keep(name)));

export function RunDialog({ onClose }: { onClose(): void }) {
  const [{ file, flow, inputs: given = {} }] = useState(currentDraft);
  const { passwords = [], variables: known = {} } = useAnalysis() ?? {};
  const project = useProject()?.settings;
  const environments = Object.keys(project?.environments ?? {});
  const [inputs, setInputs] = useState<RunInputs>({
    ...given,
    variables: only(given.variables, (name) => !passwords.includes(name)),
  });
  const [secrets, setSecrets] = useState(only(given.variables, (name) => passwords.includes(name)));

  const parameters = Object.entries(flow.parameters)
    .filter(([name]) => !passwords.includes(name))
    .map(([name, { description, default: usual = "" }]) => {
      const otherwise = known[name]?.source === "parameter" ? usual : (known[name]?.value ?? "");
      return [name, { ...text, title: name, description, placeholder: otherwise, inline: true }];
    });
  const properties: Record<string, SettingSchema> = {
    ...(environments.length > 0 && {
      environment: {
        title: "Environment",
        enum: environments,
        default: project?.environment,
        placeholder: "None",
        inline: true,
      },
    }),
    logLevel: {
      title: "Log level",
      enum: [...logLevels],
      labels: levelLabels,
      placeholder: "The flow's",
      inline: true,
    },
    ...(parameters.length > 0 && {
      parameters: { title: "Parameters", type: "object", properties: Object.fromEntries(parameters) },
    }),
    variables: { title: "Variables", type: "object", additionalProperties: text },
    arguments: { title: "Arguments", type: "array", items: text, description: "Up to ten, used as `${1}` to `${10}`." },
  };
  function apply() {
    demandApplied();
    const { environment, ...rest } = inputs;
    chooseEnvironment(environment);
    setRunInputs(file, {
      ...rest,
      parameters: only(rest.parameters, (name) => Object.hasOwn(flow.parameters, name)),
      variables: { ...rest.variables, ...only(secrets, (name) => secrets[name] !== "") },
    });
    onClose();
  }
  function start() {
    apply();
    runCommand("run.start");
  }
  const attempt = (work: () => void) => (async () => work())().catch(toastError);
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button onClick={() => attempt(apply)}>Apply</Button>
      <Button variant="primary" icon="play" onClick={() => attempt(start)}>
        Start
      </Button>
    </>
  );
  return (
    <Dialog title={`Run ${flow.name}`} width={520} footer={footer} onClose={onClose}>
      <SchemaForm literal schema={{ properties }} value={{ ...inputs }} onChange={setInputs}>
        {passwords.map((name) => (
          <label key={name} className="setting">
            <span className="form-label">{name}</span>
            <input
              className="input"
              type="password"
              autoComplete="off"
              placeholder={known[name] ? "Already defined" : "Needed for a password"}
              value={ownValue(secrets, name) ?? ""}
              onChange={({ target }) => setSecrets({ ...secrets, [name]: target.value })}
            />
          </label>
        ))}
        <p className="form-note">
          Previews and later runs use these values too, until the window closes. They are never saved.
        </p>
      </SchemaForm>
    </Dialog>
  );
}
