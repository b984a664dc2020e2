import { useProject } from "../../state/flows/store.ts";
import { Icon, Menu } from "../../controls/basics/index.ts";
import { openDialog } from "../../state/window/open-dialog.ts";
import { chooseEnvironment, useEnvironment } from "../../state/project/run-inputs.ts";

export function EnvironmentPicker() {
  const project = useProject();
  const current = useEnvironment();
  if (!project) return null;
  const choices = Object.keys(project.settings.environments ?? {}).map((name) => ({
    label: name,
    hint: name === current ? "✓" : undefined,
    section: "choose",
    run: () => chooseEnvironment(name),
  }));
  const edit = { label: "Variables and environments…", run: () => openDialog({ kind: "environments" }) };
  return (
    <Menu items={[...choices, edit]}>
      <button type="button" className="environment-picker" aria-label={`Environment: ${current ?? "none"}`}>
        <Icon name="layers" size={12} />
        {current ?? "No environment"}
      </button>
    </Menu>
  );
}
