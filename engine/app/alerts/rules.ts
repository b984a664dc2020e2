import { z } from "zod";
import type { AlertEvent, AlertRule } from "../../../shared/schedules.ts";
import { isVariable } from "../../../shared/variables.ts";
import { mailServerSettings } from "../../connectors/network/mail.ts";
import { setting } from "../../sdk/settings.ts";
import { isInDirectory, plainDirectory } from "../../storage/repositories/find-flow.ts";
import { versionOf } from "../../storage/repositories/repository.ts";

export const alertMailSchema = z.strictObject({
  to: setting.text("To").min(1),
  from: setting.text("From").min(1),
  ...mailServerSettings,
});

/** Throws what is wrong with a rule, as far as that is known before its variables are replaced. */
export function checkRule({ webhook, mail }: AlertRule): void {
  if ((webhook === undefined) === (mail === undefined)) throw new Error("It needs either a webhook or a mail");
  if (webhook !== undefined && !/^(https?:\/\/|\$\{)/i.test(webhook))
    throw new Error("Its webhook must start with http:// or https://, or be a variable");
  if (!mail) return;
  const known = Object.keys(alertMailSchema.shape);
  const stray = Object.keys(mail).find((key) => !known.includes(key));
  if (stray) throw new Error(`Its mail has no setting "${stray}" (the settings are: ${known.join(", ")})`);
  const lacking = ["to", "from", "host"].find((key) => !mail[key]);
  if (lacking) throw new Error(`Its mail needs "${lacking}"`);
  if (mail.password !== undefined && !(typeof mail.password === "string" && isVariable(mail.password)))
    throw new Error("A password is never kept in a file. Write a variable such as ${MAIL_PASSWORD}");
}

/** Stays the same as long as the rule leads to the same people. */
export const ruleId = ({ webhook, mail }: AlertRule) => versionOf(JSON.stringify([webhook, mail?.to])).slice(0, 16);

export function wants({ on, flows }: AlertRule, event: AlertEvent, flow: string): boolean {
  const isWanted = !on || on.includes(event) || (event === "killed" && on.includes("failure"));
  const places = flows?.map(plainDirectory) ?? ["/"];
  return isWanted && places.some((place) => place === `/${flow}` || isInDirectory(flow, place));
}
