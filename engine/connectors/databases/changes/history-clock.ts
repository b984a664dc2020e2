import type { Conventions } from "../../../../shared/flow.ts";
import type { Time } from "../../../data/time.ts";
import { zoneOf } from "../../../data/zone.ts";
import type { TableColumn } from "../connections/catalog.ts";

/** What the times of a dimension's history are while it is worked on. */
export interface HistoryClock {
  type: "datetime" | "instant";
  /** Takes a time on the flow's wall clock. */
  at(wall: Time): Time;
}

/** A table that keeps instants is worked on in instants, since a wall clock goes back once a year. */
export function historyClock(from: TableColumn, { zone, databaseCasts }: Conventions): HistoryClock {
  return from.type === "instant" && databaseCasts === "strict"
    ? { type: "instant", at: zoneOf(zone).toInstant }
    : { type: "datetime", at: (wall) => wall };
}
