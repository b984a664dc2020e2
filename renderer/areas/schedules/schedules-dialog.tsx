import { useState } from "react";
import type { ProjectView } from "../../../shared/api/workspace.ts";
import { flowLabel } from "../../../shared/flow-files.ts";
import { triggerIcon } from "../../../shared/schedule-words.ts";
import type { AlertRule } from "../../../shared/schedules.ts";
import { askText, Button, Dialog, Empty, Icon, messageOf } from "../../controls/basics/index.ts";
import { host } from "../../host.ts";
import { activeDocument } from "../../state/flows/store.ts";
import { demandApplied } from "../../state/flows/unapplied.ts";
import { saveProjectEdits } from "../../state/project/project-settings.ts";
import { AlertForm } from "./alert-form.tsx";
import { ScheduleForm } from "./schedule-form.tsx";
import "./schedules.css";

const labelOf = ({ mail, webhook = "" }: AlertRule) =>
  mail
    ? `Mail${typeof mail.to === "string" ? ` to ${mail.to}` : ""}`
    : (/^https?:\/\/([^/]+)/.exec(webhook)?.[1] ?? (webhook || "Webhook"));

function Row({ icon, label, shown, onClick }: { icon: string; label: string; shown?: boolean; onClick(): void }) {
  return (
    <button
      type="button"
      className={`list-row ${shown === undefined ? "muted" : ""}`}
      aria-current={shown}
      onClick={onClick}
    >
      <Icon name={icon} />
      <span className="truncate">{label}</span>
    </button>
  );
}

export function SchedulesDialog({ project, onClose }: { project: ProjectView; onClose(): void }) {
  const saved = project.settings;
  const [settings, setSettings] = useState(saved);
  const { schedules = {}, alerts = [] } = settings;
  const active = project.flows.find(({ file }) => file === activeDocument()?.file) ?? project.flows.at(0);
  const names = Object.keys(schedules);
  /** A schedule's name, or an alert's position. */
  const [shown, setShown] = useState<string | number | undefined>(
    names.find((name) => schedules[name].flow === active?.path) ?? names.at(0) ?? (alerts.length > 0 ? 0 : undefined),
  );
  const [error, setError] = useState<string>();

  function update(change: typeof settings) {
    setSettings({ ...settings, ...change });
    setError(undefined);
  }
  const addSchedule = () =>
    askText({
      title: "New schedule",
      label: "Name",
      value: active && !Object.hasOwn(schedules, flowLabel(active.path)) ? flowLabel(active.path) : "",
      button: "Add",
      accept(name) {
        if (!active) throw new Error("Save a flow in the project first");
        if (Object.hasOwn(schedules, name)) throw new Error(`There is already a schedule "${name}"`);
        const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
        update({ schedules: { ...schedules, [name]: { flow: active.path, cron: "0 2 * * *", zone } } });
        setShown(name);
      },
    });
  function addAlert() {
    update({ alerts: [...alerts, { webhook: "" }] });
    setShown(alerts.length);
  }
  function remove() {
    if (typeof shown === "number") update({ alerts: alerts.toSpliced(shown, 1) });
    else update({ schedules: Object.fromEntries(Object.entries(schedules).filter(([name]) => name !== shown)) });
    setShown(undefined);
  }
  async function save() {
    demandApplied();
    await host.checkForServer(settings);
    if (await saveProjectEdits(saved, settings)) onClose();
  }

  const footer = (
    <>
      {shown !== undefined && (
        <Button variant="danger" onClick={remove}>
          Remove this {typeof shown === "number" ? "alert" : "schedule"}
        </Button>
      )}
      <p className="schedules-error" role="alert">
        {error}
      </p>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" onClick={() => void save().catch((thrown) => setError(messageOf(thrown)))}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog title="Schedules and alerts" width={920} edited={settings !== saved} footer={footer} onClose={onClose}>
      <div className="master-detail schedules">
        <nav aria-label="Schedules and alerts">
          <h3 className="section-title">Schedules</h3>
          {names.map((name) => (
            <Row
              key={name}
              icon={triggerIcon(schedules[name])}
              label={name}
              shown={name === shown}
              onClick={() => setShown(name)}
            />
          ))}
          <Row icon="plus" label="New schedule" onClick={() => void addSchedule()} />
          <h3 className="section-title">Alerts</h3>
          {alerts.map((rule, index) => (
            <Row
              key={index}
              icon={rule.mail ? "mail" : "webhook"}
              label={labelOf(rule)}
              shown={index === shown}
              onClick={() => setShown(index)}
            />
          ))}
          <Row icon="plus" label="New alert" onClick={addAlert} />
        </nav>
        {typeof shown === "string" && (
          <ScheduleForm
            key={shown}
            name={shown}
            settings={settings}
            flows={project.flows}
            onChange={(schedule) => update({ schedules: { ...schedules, [shown]: schedule } })}
          />
        )}
        {typeof shown === "number" && (
          <AlertForm
            key={shown}
            rule={alerts[shown]}
            flows={project.flows}
            onChange={(rule) => update({ alerts: alerts.with(shown, rule) })}
          />
        )}
        {shown === undefined && (
          <Empty icon="calendar-clock" title="Run flows by themselves, and hear of trouble">
            A schedule runs a flow at set times, when a file arrives, or after another flow, while{" "}
            <code>samovar serve</code> serves the project. An alert sends a mail or calls a webhook.
          </Empty>
        )}
      </div>
    </Dialog>
  );
}
