import type { ProjectFlow } from "../../../shared/api/workspace.ts";
import type { AlertEvent, AlertRule } from "../../../shared/schedules.ts";
import { alertEvents } from "../../../shared/schedules.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import { Segmented } from "../../controls/basics/index.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { SchemaForm } from "../../forms/schema-form.tsx";
import { host } from "../../host.ts";

const eventLabels: Record<AlertEvent, string> = {
  failure: "A run fails or is killed",
  killed: "A run is killed",
  missed: "A time is missed",
  late: "A run is late",
  rejected: "Rows are rejected",
  checks: "A check warns or fails",
  recovery: "A flow succeeds again",
};

const ways = [
  { value: "webhook", label: "Webhook" },
  { value: "mail", label: "Mail" },
];

const webhookSchema: SettingSchema = {
  properties: {
    webhook: {
      title: "Address",
      type: "string",
      placeholder: "https://… or ${ALERT_URL}",
      description: "It is sent each alert as JSON. If the address is a secret, write a variable here.",
    },
  },
};

const mailSchema = () => host.alertMailSchema();

interface TicksProps {
  legend: string;
  labels: Record<string, string>;
  ticked: string[];
  /** At least this many stay ticked. */
  least?: number;
  onChange(ticked: string[]): void;
}

function Ticks({ legend, labels, ticked, least = 0, onChange }: TicksProps) {
  const toggled = (key: string) => Object.keys(labels).filter((each) => ticked.includes(each) !== (each === key));
  return (
    <fieldset className="ticks">
      <legend className="form-label">{legend}</legend>
      {Object.entries(labels).map(([key, label]) => (
        <label key={key} className="flag">
          <input
            type="checkbox"
            checked={ticked.includes(key)}
            disabled={toggled(key).length < least}
            onChange={() => onChange(toggled(key))}
          />
          <span className="truncate">{label}</span>
        </label>
      ))}
    </fieldset>
  );
}

export function AlertForm({
  rule,
  flows,
  onChange,
}: {
  rule: AlertRule;
  flows: ProjectFlow[];
  onChange(rule: AlertRule): void;
}) {
  const { answer: schema } = useAnswer(mailSchema);
  const { webhook, mail, on = [...alertEvents], flows: chosen = [] } = rule;
  const change = (part: AlertRule) =>
    onChange(Object.fromEntries(Object.entries({ ...rule, ...part }).filter(([, value]) => value !== undefined)));
  const paths = flows.map(({ path }) => path);
  const folders = paths.filter((path) => path.includes("/")).map((path) => path.slice(0, path.lastIndexOf("/")));
  const places = [...new Set([...chosen, ...folders, ...paths])].sort();
  return (
    <div className="form alert-form">
      <Segmented
        label="Send by"
        value={mail ? "mail" : "webhook"}
        options={ways}
        onChange={(way) => change(way === "mail" ? { mail: {}, webhook: undefined } : { webhook: "", mail: undefined })}
      />
      {mail ? (
        schema && <SchemaForm schema={schema} value={mail} onChange={(changed) => change({ mail: changed })} />
      ) : (
        <SchemaForm
          schema={webhookSchema}
          value={{ webhook }}
          onChange={(changed) => change({ webhook: (changed.webhook as string | undefined) ?? "" })}
        />
      )}
      <Ticks
        legend="Tell when"
        labels={eventLabels}
        ticked={on}
        least={1}
        onChange={(ticked) =>
          change({ on: ticked.length === alertEvents.length ? undefined : (ticked as AlertEvent[]) })
        }
      />
      <Ticks
        legend={chosen.length > 0 ? "Only of these flows and folders" : "Of all flows, unless some are ticked"}
        labels={Object.fromEntries(places.map((place) => [place, place]))}
        ticked={chosen}
        onChange={(ticked) => change({ flows: ticked.length > 0 ? ticked : undefined })}
      />
    </div>
  );
}
