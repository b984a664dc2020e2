import { flowLabel } from "./flow-files.ts";
import { counted } from "./run-words.ts";
import type { Schedule } from "./schedules.ts";

const weekdays = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** The days of the week, as a cron pattern's last field, that can be picked and said in words. */
export const dayChoices: Record<string, string> = {
  "*": "Every day",
  "1-5": "Monday to Friday",
  "0,6": "Saturday and Sunday",
  ...Object.fromEntries(weekdays.map((day, index) => [index, `Every ${day}`])),
};

/** A cron pattern as a time of day and one of `dayChoices`, if it is no more than that. */
export function dailyOf(cron = ""): { time: string; days: string } | undefined {
  const [, minute, hour, days] = /^([0-5]?\d) ([01]?\d|2[0-3]) \* \* (\S+)$/.exec(cron) ?? [];
  if (!Object.hasOwn(dayChoices, days)) return undefined;
  return { time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`, days };
}

export function cronOf({ time, days }: { time: string; days: string }): string {
  const [hour, minute] = time.split(":").map(Number);
  return `${minute} ${hour} * * ${days}`;
}

type Timing = Pick<Schedule, "cron" | "everySeconds" | "file" | "after">;

export function describeTiming({ cron, everySeconds, file, after }: Timing): string {
  if (file !== undefined) return `When ${file} arrives`;
  if (after !== undefined) return `After ${flowLabel(after)} succeeds`;
  if (everySeconds !== undefined) {
    const [size, unit] =
      everySeconds % 3600 === 0 ? [3600, "hour"] : everySeconds % 60 === 0 ? [60, "minute"] : [1, "second"];
    return `Every ${everySeconds === size ? unit : counted(everySeconds / size, unit)}`;
  }
  const daily = dailyOf(cron);
  return daily ? `${dayChoices[daily.days]} at ${daily.time}` : `Cron ${cron}`;
}

export const triggerIcon = ({ file, after }: Timing) =>
  file !== undefined ? "file-down" : after !== undefined ? "corner-down-right" : "clock";
