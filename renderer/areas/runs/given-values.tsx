import { Icon, Menu } from "../../controls/basics/index.ts";
import { useActiveDocument } from "../../state/flows/store.ts";
import { setRunInputs, useGivenInputs } from "../../state/project/run-inputs.ts";
import { openDialog } from "../../state/window/open-dialog.ts";

/** Names what the active flow's previews and runs are given. It shows no value, as one may be a password. */
export function GivenValues() {
  const file = useActiveDocument()?.file ?? "";
  const given = useGivenInputs(({ byFile }) => byFile[file]);
  const numbers = (given?.arguments ?? []).map((_, index) => `argument ${index + 1}`);
  const names = [...new Set([...Object.keys({ ...given?.parameters, ...given?.variables }), ...numbers])];
  if (names.length === 0) return null;
  const items = [
    { label: "Show or change the values…", run: () => openDialog({ kind: "run" }) },
    { label: "Use the defaults", run: () => setRunInputs(file, { logLevel: given.logLevel }) },
  ];
  return (
    <Menu items={items}>
      <button
        type="button"
        className="status-button"
        title="Previews and the next run use these in place of the defaults"
      >
        <Icon name="sliders-horizontal" size={12} />
        <span className="truncate">Given: {names.join(", ")}</span>
      </button>
    </Menu>
  );
}
