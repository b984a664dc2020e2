import type { z } from "zod";
import type { Settings } from "../../../shared/flow.ts";
import { counted, describeValues } from "../../../shared/run-words.ts";
import type { AlertEvent, AlertRule } from "../../../shared/schedules.ts";
import { messageOf } from "../../base/errors.ts";
import { httpSettings, openHttp } from "../../connectors/network/http.ts";
import { openMailer } from "../../connectors/network/mail.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { parseSettings } from "../../sdk/parse-settings.ts";
import { setting } from "../../sdk/settings.ts";
import type { Alert, StoredAlert } from "../../storage/server/store.ts";
import { alertMailSchema } from "./rules.ts";

const headlines: Record<AlertEvent, string> = {
  failure: "failed",
  killed: "was killed",
  missed: "did not run",
  late: "is late",
  rejected: "rejected rows",
  checks: "failed a check",
  recovery: "works again",
};

const subjectOf = ({ project, flow, event }: Alert) => `${project}: ${flow} ${headlines[event]}`;

function bodyOf(alert: Alert): string {
  const { cause, step, schedule, parameters, environment, run, link, time, heldBack } = alert;
  const facts = {
    Step: step,
    Schedule: schedule,
    Parameters: describeValues({ parameters }),
    Environment: environment,
    Time: time,
    Run: run,
  };
  const lines = Object.entries(facts).flatMap(([label, value]) => (value ? `${label}: ${value}` : []));
  if (heldBack > 0) lines.push(`${counted(heldBack, "alert")} like this went unsent since the last one.`);
  if (run && !link?.includes(run)) lines.push(`For its log: samovar runs ${run} --log`);
  return [cause, "", ...lines, link ?? ""].join("\n").trim();
}

function parsed<Schema extends z.ZodType>(schema: Schema, given: Settings, environment: Environment) {
  const result = parseSettings(schema, given, (text) => environment.expand(text));
  if (result.errors) throw result.errors[0];
  return result.settings;
}

/** Chat programs show `text`, and would take `<!channel>` or a link in a row's value as markup. */
const chatText = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

async function post(webhook: string, { id, alert }: StoredAlert, environment: Environment, signal: AbortSignal) {
  const url = environment.expand(webhook);
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new Error("The webhook is not an http or https address");
  const { host, origin, pathname } = new URL(url);
  const http = await openHttp(parsed(setting.object(httpSettings), { attempts: 1 }, environment), environment, signal);
  const body = JSON.stringify({ id, ...alert, text: chatText(`${subjectOf(alert)}\n${bodyOf(alert)}`) });
  try {
    const request = { method: "POST", url, headers: { "content-type": "application/json" }, body } as const;
    const status = await http.send(request, async (answer) => answer.status);
    if (status >= 300) throw new Error(`${host} answered with status ${status}`);
  } catch (error) {
    // A webhook's path is its password.
    throw new Error(
      messageOf(error)
        .replaceAll(origin + pathname, origin)
        .replaceAll(host + pathname, host),
    );
  } finally {
    await http.close();
  }
}

export async function send(rule: AlertRule, stored: StoredAlert, environment: Environment, signal: AbortSignal) {
  if (rule.webhook !== undefined) return post(rule.webhook, stored, environment, signal);
  const { to, from, ...server } = parsed(alertMailSchema, rule.mail ?? {}, environment);
  const mailer = await openMailer(server, environment, signal);
  try {
    await mailer.send({ to, from, subject: subjectOf(stored.alert), body: bodyOf(stored.alert) });
  } finally {
    mailer.close();
  }
}
