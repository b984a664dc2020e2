import type { Conventions } from "../../../../shared/flow.ts";
import { isNonFinite } from "../../../data/non-finite.ts";
import type { Time } from "../../../data/time.ts";
import { zoneOf } from "../../../data/zone.ts";
import { plainText } from "../drivers/standard.ts";
import type { Destination, Stage } from "./fit-checks.ts";

/**
 * Where clocks change, two times can become one between a field and a column of which only one has a zone. This fails
 * the one that would not come back: an instant in the first pass of a repeated hour, or a datetime that was skipped.
 */
export function clockChangeChecks({ field, target }: Destination, conventions: Conventions): Stage[] {
  const zone = zoneOf(conventions.zone);
  const dropsZone = field.type === "instant" && target.type === "datetime";
  const addsZone = field.type === "datetime" && target.type === "instant";
  if (zone.fixed || conventions.databaseCasts === "loose" || !(dropsZone || addsZone)) return [];
  if (dropsZone && target.milliseconds) return [];
  const failure = {
    field: field.name,
    code: "AMBIGUOUS",
    reason: `is in an hour that clocks ${dropsZone ? "repeat" : "skip"} in ${zone.name}, so it would become another time`,
    detail: `${target.name} is ${target.declared}: use a column ${dropsZone ? "with" : "without"} a time zone, or set the flow's zone to UTC`,
  };
  const isLost = dropsZone ? (time: Time) => zone.toInstant(zone.toWall(time)) !== time : zone.skips;
  const check: Stage = (column, reject) => {
    for (let row = 0; row < column.length; row++) {
      const time = column.get(row) as Time | null;
      if (time === null || isNonFinite(time) || !isLost(time)) continue;
      reject(row, { ...failure, value: plainText(time, field.type) + (dropsZone ? "Z" : "") });
    }
    return column;
  };
  return [check];
}
