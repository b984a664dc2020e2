import type { ConversionRules } from "../../../shared/conversion-rules.ts";
import { conversionRules, presetLabels } from "../../../shared/conversion-rules.ts";
import type { Conventions, Flow, Settings } from "../../../shared/flow.ts";
import { defaultConventions } from "../../../shared/flow.ts";
import { foreignLogTables } from "../../../shared/log-tables.ts";
import type { SettingSchema } from "../../../shared/settings.ts";
import { editFlow } from "../../state/flows/store.ts";
import { LogTableSqlButton } from "../log/log-table-sql.tsx";
import { Icon } from "../../controls/basics/index.ts";
import { Fold } from "../../forms/controls/form-parts.tsx";
import { useReference } from "../../state/design/reference.ts";
import { renameParameters } from "../../state/design/rename.ts";
import { isSet } from "../../forms/model/schema.ts";
import { SchemaForm } from "../../forms/schema-form.tsx";

const general: SettingSchema = {
  properties: {
    description: {
      title: "Description",
      type: "string",
      control: "long-text",
      verbatim: true,
      placeholder: "What this flow is for",
    },
    parameters: {
      title: "Parameters",
      type: "object",
      description: "Values that a run may give. Use one in any setting as `${NAME}`.",
      placeholder: "Values that a run may give, used as ${NAME}",
      additionalProperties: {
        type: "object",
        properties: {
          default: { title: "Default", type: "string" },
          description: { title: "Description", type: "string", verbatim: true },
          anyText: {
            title: "Any text",
            type: "boolean",
            default: false,
            advanced: true,
            description:
              "A server then takes values with quotes and the like, which can change SQL that they are put in.",
          },
        },
      },
    },
  },
};

const ofTransformation: SettingSchema = {
  properties: {
    ...general.properties,
    resumable: {
      title: "Resumable",
      type: "boolean",
      default: false,
      description: "After a failure or a kill, the next run goes on from the last commit, and each row lands once.",
    },
  },
};

const choice = (title: string, labels: Record<string, string>, description: string): SettingSchema => {
  return { title, type: "string", enum: Object.keys(labels), labels, description };
};

const conventions: Record<Exclude<keyof Conventions, keyof ConversionRules>, SettingSchema> = {
  zone: {
    title: "Time zone",
    type: "string",
    enum: ["local", "UTC", ...Intl.supportedValuesOf("timeZone").filter((zone) => zone !== "UTC")],
    labels: { local: "The machine's" },
    description: "It relates a datetime to an instant, and counts hours.",
  },
  conversion: choice(
    "Conversion rules",
    presetLabels,
    "How values are read, spelt and converted. Each rule is under Advanced.",
  ),
  undefinedVariables: choice(
    "An undefined variable",
    { error: "Is an error", keep: "Stays as written" },
    "Kettle leaves it as written.",
  ),
  nestedVariables: choice(
    "A variable in another's value",
    { keep: "Stays as written", replace: "Is replaced at each use" },
    "Kettle replaces it, so a value may name a variable that is set later.",
  ),
  mixedTypes: choice(
    "Mixed types",
    { error: "Are an error", convert: "Are converted" },
    "In an expression, and between hops into one step. Kettle lets them pass.",
  ),
  emptyTextIsNull: {
    title: "Empty text is null",
    type: "boolean",
    description: "In filters, null tests and database writes.",
  },
};

const ruleSchemas = Object.entries(conversionRules).map(
  ([rule, { title, labels, description }]): [string, SettingSchema] => [
    rule,
    { ...choice(title, labels, description), advanced: true },
  ],
);

/** A rule that the flow does not set shows as its preset has it. */
function conventionsSchemaOf(preset: ConversionRules | undefined): SettingSchema {
  const defaults: Settings = { ...defaultConventions, ...preset };
  const all = [...Object.entries(conventions), ...ruleSchemas];
  return { properties: Object.fromEntries(all.map(([key, schema]) => [key, { ...schema, default: defaults[key] }])) };
}

const change = (values: Partial<Flow>, typedAt?: string) =>
  editFlow((flow) => Object.assign(flow, values), {
    merge: typedAt && `flow ${Object.keys(values).join()} ${typedAt}`,
  });

export function FlowSettings({ flow }: { flow: Flow }) {
  const { loggingSchema, checkpointSchema = {}, conversionPresets } = useReference() ?? {};
  const conventionsSchema = conventionsSchemaOf(conversionPresets?.[flow.conventions?.conversion ?? "plain"]);
  const foreign: string[] = foreignLogTables(flow.kind);
  const own = Object.entries(loggingSchema?.properties ?? {}).filter(([key]) => !foreign.includes(key));
  const logging = { ...loggingSchema, properties: Object.fromEntries(own) };
  const summary = (schema: SettingSchema = {}, values: Settings = {}) => {
    const set = Object.entries(values).filter(([key, value]) => isSet(value, schema.properties?.[key] ?? {}));
    return set.length > 0 ? `${set.length} set` : "";
  };
  return (
    <>
      <header className="inspector-head">
        <Icon name={flow.kind === "job" ? "list-checks" : "workflow"} />
        <b className="truncate">{flow.name}</b>
        <span className="muted truncate">{flow.kind === "job" ? "Job" : "Transformation"}</span>
      </header>
      <div className="inspector-body">
        <SchemaForm
          schema={flow.kind === "job" ? general : ofTransformation}
          value={{ description: flow.description, parameters: flow.parameters, resumable: flow.resumable }}
          onChange={(values, typedAt) => change({ description: undefined, resumable: undefined, ...values }, typedAt)}
          renameKeys={renameParameters}
        >
          <Fold title="Conventions" summary={summary(conventionsSchema, flow.conventions)}>
            <SchemaForm
              literal
              schema={conventionsSchema}
              value={flow.conventions ?? {}}
              onChange={(values, typedAt) => change({ conventions: values }, typedAt)}
            />
          </Fold>
          {flow.kind === "job" && (
            <Fold title="Checkpoints" summary={summary(checkpointSchema, flow.checkpoints)}>
              <SchemaForm
                schema={checkpointSchema}
                value={flow.checkpoints ?? {}}
                onChange={(checkpoints, typedAt) => change({ checkpoints }, typedAt)}
              />
            </Fold>
          )}
          <Fold title="Logging" summary={summary(logging, flow.logging)}>
            <SchemaForm
              schema={logging}
              value={flow.logging ?? {}}
              onChange={(values, typedAt) => change({ logging: values }, typedAt)}
            />
            <LogTableSqlButton />
          </Fold>
        </SchemaForm>
      </div>
    </>
  );
}
