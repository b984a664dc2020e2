import type { ReactNode } from "react";
import { useState } from "react";
import type { Settings } from "../../shared/flow.ts";
import { schemaAt, startsWith, valueAt, withValueAt } from "../../shared/setting-paths.ts";
import type { SettingPath, SettingSchema } from "../../shared/settings.ts";
import { takesNames } from "../../shared/settings.ts";
import { TableQueryButton } from "./controls/table-query.tsx";
import { Control } from "./controls/control.tsx";
import { ListGrid } from "./controls/list-grid.tsx";
import { MapGrid } from "./controls/map-grid.tsx";
import type { ControlProps, Form, Surroundings } from "./model/form-context.ts";
import { asText, FormContext, problemsAt, useForm } from "./model/form-context.ts";
import { Fold, Labelled, ProblemList } from "./controls/form-parts.tsx";
import type { Property } from "./model/schema.ts";
import { applies, asSettings, inLines, isSet, isThreeWay, propertiesOf } from "./model/schema.ts";
import { ownValue } from "../../shared/names.ts";
import "./form.css";

interface GroupProps {
  schema: SettingSchema;
  path: SettingPath;
  value: unknown;
  /** Only these, whether advanced or not. */
  only?: Property[];
  /** Put before each accessible name. */
  prefix?: string;
}

function Setting(props: ControlProps) {
  const form = useForm();
  const { schema, path, value, label } = props;
  const problems = problemsAt(form, path);
  if (schema.type === "array" && !(takesNames(schema) && typeof value === "string"))
    return <ListGrid {...props} Details={Group} />;
  if (schema.type === "object" && !schema.properties) return <MapGrid {...props} Details={Group} />;
  if (schema.type === "object") {
    const all = propertiesOf(schema);
    // A group's advanced settings are in the way until it is in use.
    const only = value === undefined && !schema.advanced ? all.filter((property) => !property.schema.advanced) : all;
    return (
      <section className="form-block" aria-label={label}>
        <Labelled schema={schema} path={path} />
        <Group schema={schema} path={path} value={value} only={only} />
        <ProblemList problems={problems} />
      </section>
    );
  }
  return (
    <div className="setting" data-setting={path.join(".")} data-invalid={problems[0]?.severity}>
      {(schema.type !== "boolean" || isThreeWay(schema) || typeof value === "string") && (
        <Labelled schema={schema} path={path}>
          {schema.offersTables && (
            <TableQueryButton connection={asText(form.root.connection)} onQuery={(sql) => form.set(path, sql)} />
          )}
        </Labelled>
      )}
      <Control {...props} />
      <ProblemList problems={problems} missing="Needs a value" />
    </div>
  );
}

function Group({ schema, path, value, only = [], prefix = "" }: GroupProps) {
  const { problems = [] } = useForm();
  const values = asSettings(value);
  const faulty = (key: string) => problems.some(({ setting }) => setting && startsWith(setting, [...path, key]));
  const shown = only.filter((property) => applies(property, schema, values) || faulty(property.key));
  return inLines(shown).map((line) => {
    const settings = line.map(({ key, schema: part, required }) => (
      <Setting
        key={key}
        schema={part}
        path={[...path, key]}
        label={`${prefix}${part.title}`}
        value={ownValue(values, key) ?? part.default}
        required={required}
      />
    ));
    return line.length === 1 ? (
      settings[0]
    ) : (
      <div key={line[0].key} className="form-line">
        {settings}
      </div>
    );
  });
}

export interface SchemaFormProps extends Surroundings {
  schema: SettingSchema;
  value: Settings;
  /** `typedAt` names the setting while it is being typed in, so that the keystrokes can make one undo step. */
  onChange(value: Settings, typedAt?: string): void;
  /** Shown after the usual settings. */
  children?: ReactNode;
  /** Shown after the advanced ones, with a few words for the closed fold. */
  advanced?: { content: ReactNode; summary?: string };
}

/** The form of any settings. It changes nothing until the user does. */
export function SchemaForm({ schema, value, onChange, children, advanced, ...surroundings }: SchemaFormProps) {
  const [open, setOpen] = useState<boolean>();
  const form: Form = {
    ...surroundings,
    schema,
    root: value,
    set(path, part, typed) {
      // An edit inside a list or group that still has its default starts from that default.
      const filled = path.slice(1).reduce((root, _, length) => {
        const outer = path.slice(0, length + 1);
        return withValueAt(root, outer, valueAt(root, outer) ?? schemaAt(schema, outer)?.default);
      }, value);
      onChange(withValueAt(filled, path, part), typed ? path.join(".") : undefined);
    },
  };
  const properties = propertiesOf(schema);
  const usual = properties.filter((property) => !property.schema.advanced);
  const folded = properties.filter((property) => property.schema.advanced);
  const troubled = folded.some(({ key }) => form.problems?.some(({ setting }) => setting?.[0] === key));
  if (troubled && open === undefined) setOpen(true);
  const hasFolded = folded.some((property) => applies(property, schema, value));
  const changed = folded.filter(({ key, schema: part }) => isSet(value[key], part)).length;
  return (
    <FormContext value={form}>
      <div className="form">
        <Group schema={schema} path={[]} value={value} only={usual} />
        {children}
        {(advanced || hasFolded) && (
          <Fold
            title="Advanced"
            summary={[changed > 0 && `${changed} set`, advanced?.summary].filter(Boolean).join(" · ")}
            open={open ?? false}
            onToggle={setOpen}
          >
            <Group schema={schema} path={[]} value={value} only={folded} />
            {advanced && hasFolded && <hr />}
            {advanced?.content}
          </Fold>
        )}
      </div>
    </FormContext>
  );
}
