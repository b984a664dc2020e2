import { useState } from "react";
import type { ProjectSettings } from "../../../shared/project.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { useProject } from "../../state/flows/store.ts";
import { askText, Button, Dialog, Icon, messageOf } from "../../controls/basics/index.ts";
import { ProblemList } from "../../forms/controls/form-parts.tsx";
import { saveProjectEdits } from "../../state/project/project-settings.ts";
import { SchemaForm } from "../../forms/schema-form.tsx";
import { demandApplied } from "../../state/flows/unapplied.ts";

type Variables = Record<string, string>;

export function EnvironmentsDialog({ onClose }: { onClose(): void }) {
  const [saved] = useState(useProject()?.settings ?? {});
  const passwords = useAnalysis()?.passwords ?? [];
  const [settings, setSettings] = useState<ProjectSettings>(saved);
  const [shown, setShown] = useState<string>();
  const [error, setError] = useState<string>();
  const { variables = {}, environments = {}, environment } = settings;
  const update = (change: ProjectSettings) => setSettings({ ...settings, ...change });

  const add = () =>
    askText({
      title: "New environment",
      label: "Name, such as dev or prod",
      button: "Add",
      accept(name) {
        if (Object.hasOwn(environments, name)) throw new Error(`There is already an environment "${name}"`);
        update({ environments: { ...environments, [name]: {} } });
        setShown(name);
      },
    });
  function remove(name: string) {
    const { [name]: _, ...others } = environments;
    update({ environments: others, environment: environment === name ? undefined : environment });
    setShown(undefined);
  }
  async function save() {
    demandApplied();
    const written = [variables, ...Object.values(environments)].flatMap((each) => Object.entries(each));
    const secret = written.find(([name, value]) => passwords.includes(name) && !/^(\$\{[^{}]+\})?$/.test(value));
    if (secret)
      throw new Error(`${secret[0]} is a password, and is never saved. Give it to the run, or set it in the system`);
    if (await saveProjectEdits(saved, settings)) onClose();
  }

  const placeholder =
    shown === undefined
      ? "Every flow of the project can use these, as ${NAME}"
      : "These hide the project's variables of the same name";
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" onClick={() => void save().catch((thrown) => setError(messageOf(thrown)))}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog
      title="Variables and environments"
      width={720}
      edited={settings !== saved}
      footer={footer}
      onClose={onClose}
    >
      <div className="master-detail">
        <nav aria-label="Environments">
          {[undefined, ...Object.keys(environments)].map((name) => (
            <button
              key={name ?? ""}
              type="button"
              className="list-row"
              aria-current={name === shown}
              onClick={() => setShown(name)}
            >
              <Icon name={name === undefined ? "folder" : "layers"} />
              <span className="truncate">{name ?? "Whole project"}</span>
            </button>
          ))}
          <button type="button" className="list-row muted" onClick={() => void add()}>
            <Icon name="plus" /> New environment
          </button>
        </nav>
        <div>
          <SchemaForm
            key={shown}
            schema={{
              properties: {
                variables: {
                  title: "Variables",
                  type: "object",
                  placeholder,
                  additionalProperties: { type: "string" },
                },
              },
            }}
            value={{ variables: shown === undefined ? variables : environments[shown] }}
            onChange={({ variables: changed }) =>
              update(
                shown === undefined
                  ? { variables: changed as Variables }
                  : { environments: { ...environments, [shown]: changed as Variables } },
              )
            }
          >
            {shown !== undefined && (
              <div className="form-line">
                <label className="flag">
                  <input
                    type="checkbox"
                    checked={environment === shown}
                    onChange={({ target }) => update({ environment: target.checked ? shown : undefined })}
                  />
                  For runs that name none
                </label>
                <Button variant="danger" onClick={() => remove(shown)}>
                  Remove {shown}
                </Button>
              </div>
            )}
            {error && <ProblemList problems={[{ severity: "error", message: error }]} />}
          </SchemaForm>
        </div>
      </div>
    </Dialog>
  );
}
