import type { Schedule } from "../../../shared/schedules.ts";
import type { XmlNode } from "./xml.ts";

const [INTERVAL, DAILY, WEEKLY, MONTHLY] = [1, 2, 3, 4];

export const isStart = (entry: XmlNode) =>
  entry.text("type") === "SPECIAL" && entry.flag("start", !entry.flag("dummy"));

/** The times of a Start entry that repeats. Like Kettle's, they are in the machine's zone. */
export function startSchedule(start: XmlNode): Pick<Schedule, "cron" | "everySeconds"> | undefined {
  if (!start.flag("repeat")) return undefined;
  const number = (tag: string) => start.number(tag) ?? 0;
  const type = number("schedulerType");
  const time = `${number("minutes")} ${number("hour")}`;
  if (type === DAILY) return { cron: `${time} * * *` };
  if (type === WEEKLY) return { cron: `${time} * * ${number("weekDay")}` };
  if (type === MONTHLY) {
    const day = number("dayOfMonth");
    return { cron: `${time} ${day < 1 || day > 30 ? "L" : day} * *` };
  }
  const seconds = type === INTERVAL ? number("intervalMinutes") * 60 + number("intervalSeconds") : 0;
  return { everySeconds: Math.max(1, Math.round(seconds)) };
}
