import type { ChartQuery } from "../../../shared/api/profile.ts";
import type { Field } from "../../../shared/fields.ts";
import { ChartGroups } from "./chart-groups.ts";
import { ChartPoints } from "./chart-points.ts";

/** Takes batches, in bounded memory, and then gives a chart's data. */
export const chartMaker = (fields: Field[], query: ChartQuery) =>
  query.kind === "points" ? new ChartPoints(fields, query) : new ChartGroups(fields, query);
