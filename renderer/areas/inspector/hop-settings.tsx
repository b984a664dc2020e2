import type { Port } from "../../../shared/analysis.ts";
import type { Flow, Hop, Settings } from "../../../shared/flow.ts";
import { REJECTED } from "../../../shared/flow.ts";
import { defaultPort } from "../../../shared/graph.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { editFlow, select } from "../../state/flows/store.ts";
import { Icon, toast } from "../../controls/basics/index.ts";
import { OutputFields } from "./output-fields.tsx";
import { SchemaForm } from "../../forms/schema-form.tsx";
import { moveBranch, placeOfBranch } from "../jobs/branch-order.ts";

const portChoice = (title: string, ports: Port[], more: string[] = []): SettingSchema => ({
  title,
  type: "string",
  enum: [...ports.map(({ name }) => name), ...more],
  default: defaultPort(ports),
});

const orderChoice = (from: string, count: number): SettingSchema => ({
  title: "Order",
  type: "string",
  enum: Array.from({ length: count }, (_, index) => String(index + 1)),
  default: "1",
  description: `The branches of ${from} run one after another, each to its end.`,
});

export function HopSettings({ flow, hop: selected }: { flow: Flow; hop: Hop }) {
  const { from, to } = selected;
  const steps = useAnalysis()?.steps;
  const [outputs, inputs] = [steps?.[from]?.outputs ?? [], steps?.[to]?.inputs ?? []];
  const joins = (one: Hop, other: Hop) =>
    one.from === other.from &&
    one.to === other.to &&
    (one.output ?? defaultPort(outputs)) === (other.output ?? defaultPort(outputs)) &&
    (one.input ?? defaultPort(inputs)) === (other.input ?? defaultPort(inputs));
  const index = flow.hops.findIndex((each) => joins(each, selected));
  const hop = flow.hops[index] ?? selected;
  const rows = flow.kind === "transformation";
  const branch = placeOfBranch(flow, hop);
  const properties = {
    output: portChoice(rows ? `Output of ${from}` : "Followed on", outputs, rows ? [REJECTED] : []),
    ...(inputs.length > 1 && { input: portChoice(`Input of ${to}`, inputs) }),
    ...(branch && { order: orderChoice(from, branch.count) }),
    disabled: { title: "Disabled", type: "boolean", description: "What it cuts off does not run." } as const,
  };
  function change({ order, ...values }: Settings) {
    if (branch && Number(order ?? 1) !== branch.place) return moveBranch(hop, Number(order ?? 1));
    const changed = { ...values, from, to };
    if (flow.hops.some((each, at) => at !== index && joins(each, changed)))
      return toast("There is such a hop already", "error");
    editFlow(({ hops }) => void (hops[index] = changed));
    select({ hops: [changed] });
  }
  return (
    <>
      <header className="inspector-head">
        <Icon name="move-right" />
        <b className="truncate">{`${from} → ${to}`}</b>
        <span className="muted">Hop</span>
      </header>
      <div className="inspector-body">
        <SchemaForm
          literal
          schema={{ properties }}
          value={{ ...hop, order: branch && String(branch.place) }}
          onChange={change}
        />
        {rows && <OutputFields step={from} port={hop.output} open />}
      </div>
    </>
  );
}
