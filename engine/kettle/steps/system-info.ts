import type { FieldType } from "../../../shared/fields.ts";
import { quoteText } from "../../compute/expression/references.ts";
import { LOG_TIME_MASK, logVariables } from "../../base/log-columns.ts";
import { added, formulaStep, named } from "../expressions/formulas.ts";
import type { MappingContext, Mappings } from "../mapping/mapping.ts";

type Source = [expression: string, type?: FieldType];

const shifts: Record<string, number> = { last: -1, prev: -1, previous: -1, this: 0, next: 1 };
const days: Record<string, string> = { yesterday: "last day", today: "this day", tomorrow: "next day" };

/** `last month end`, `this week start us` and the like. An end is the last millisecond. */
function period(words: string): Source | undefined {
  const spelt = words.replace(/^\w+/, (word) => days[word] ?? word);
  const [, which, unit, open, edge, us] =
    /^(\w+) (day|week|month|quarter|year) (open )?(start|end)( us)?$/.exec(spelt) ?? [];
  if (!(which in shifts)) return undefined;
  const moved = (date: string, amount: number, by: string) =>
    amount === 0 ? date : `date_add(${date}, ${amount}, '${by}')`;
  const sunday = us ? 1 : 0;
  const current =
    unit === "day" ? "today()" : moved(`start_of(${moved("today()", sunday, "day")}, '${unit}')`, -sunday, "day");
  if (edge === "start") return [moved(current, shifts[which], unit), "datetime"];
  return [moved(moved(moved(current, shifts[which] + 1, unit), open ? -2 : 0, "day"), -1, "millisecond"), "datetime"];
}

const facts: Record<string, Source> = {
  "system date (fixed)": ["now()", "datetime"],
  "system date (variable)": ["clock()", "datetime"],
  "system date": ["clock()", "datetime"],
  "transformation name": ["${FLOW_NAME}"],
  "pipeline name": ["${FLOW_NAME}"],
  "transformation file name": ["${FLOW_FOLDER} & '/' & ${FLOW_FILE}"],
  "pipeline file name": ["${FLOW_FOLDER} & '/' & ${FLOW_FILE}"],
  hostname: ["machine('host_name')"],
  "hostname real": ["machine('host_name')"],
  "ip address": ["machine('ip_address')"],
  "current pid": ["machine('process_id')", "integer"],
  "copy of step": ["0"],
  "copy of transform": ["0"],
  "kettle version": ["variable('Internal.Kettle.Version')"],
  "kettle build version": ["variable('Internal.Kettle.Build.Version')"],
};

/** Who saved the original file last, or when. */
function lastSaved(kind: string, { heading }: MappingContext): Source | undefined {
  if (kind === "user modified") return [quoteText(heading?.text("modified_user") ?? "-")];
  const date = kind === "date modified" && heading?.text("modified_date");
  return date ? [`to_datetime(${quoteText(date)}, 'yyyy/MM/dd HH:mm:ss.SSS')`, "datetime"] : undefined;
}

/** What the log table knows of this run or its job. With none, the batch is 0 and the dates run from 1900 to now. */
function logged(kind: string, context: MappingContext): Source {
  const { heading } = context;
  const ofJob = kind.startsWith("job ");
  const hasTable = !!heading?.text("log/trans-log-table/table", "log/table");
  const { job, transformation } = logVariables;
  const first = (names: string[], otherwise: string, read: (text: string) => string) =>
    names.length === 0
      ? otherwise
      : `coalesce(${names.map((name) => read(`variable(${quoteText(name)})`)).join(", ")}, ${otherwise})`;
  const own = hasTable ? [transformation] : [];
  if (ofJob) context.differs("The job's batch ID and dates are those of the nearest job that has a log table");
  if (kind.endsWith("batch id")) {
    const names = [...(ofJob ? [job] : []), ...own].map(({ batch }) => batch);
    return [first(names, "0", (text) => `to_integer(${text})`), "integer"];
  }
  if (!ofJob && (heading?.text("maxdate/table", "dependencies/dependency/table") || heading?.number("maxdate/maxdiff")))
    context.unsupported("The date range cannot be limited by a maximum date or by dependencies");
  const edge = kind.includes("start") ? "start" : "end";
  const names = (ofJob ? [job] : own).map((each) => each[edge]);
  const otherwise = edge === "start" ? "to_datetime(date(1900, 1, 1))" : "to_datetime(now())";
  return [first(names, otherwise, (text) => `to_datetime(${text}, ${quoteText(LOG_TIME_MASK)})`), "datetime"];
}

function systemFact(kind: string, context: MappingContext): Source | undefined {
  const argument = /^command line argument (\d+)$/.exec(kind)?.[1];
  if (argument) return [`variable(${quoteText(argument)})`];
  const saved = kind.endsWith(" modified") && lastSaved(kind, context);
  if (saved) return saved;
  if (/^(job )?(batch id|(start|end) date range)$/.test(kind)) return logged(kind, context);
  return Object.hasOwn(facts, kind) ? facts[kind] : period(kind);
}

const randomValues: Record<string, Source> = {
  "random number": ["random()"],
  "random integer": ["floor(random() * 4294967296) - 2147483648", "integer"],
  "random string": ["left(hash(uuid(), 'sha256'), 13)"],
  "random uuid": ["uuid()"],
  "random uuid4": ["uuid()"],
  "random machmacmd5": ["hash(uuid(), 'md5')"],
  "random machmacsha1": ["hash(uuid(), 'sha1')"],
};

const fieldsFrom =
  (sourceOf: (kind: string, context: MappingContext) => Source | undefined): Mappings[string] =>
  (node, context) => {
    if (node.text("seed")) context.unsupported("Random values from a seed have no counterpart");
    const formulas = named(node).map(({ name, item }) => {
      const kind = item.text("type")?.trim().toLowerCase() ?? "";
      const source = sourceOf(kind, context);
      if (!source) context.unsupported(`"${kind}" has no counterpart`);
      return added(name, source?.[0] ?? "null", { type: source?.[1] });
    });
    return formulaStep(formulas, { oneRow: context.previous.length === 0 });
  };

export default {
  SystemInfo: fieldsFrom(systemFact),
  RandomValue: fieldsFrom((kind) => (Object.hasOwn(randomValues, kind) ? randomValues[kind] : undefined)),
} satisfies Mappings;
