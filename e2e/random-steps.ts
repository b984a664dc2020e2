/** Few names, so that they often clash: in letter case, with a number after them, and with the steps' own. */
export const fieldNames = ["a", "b", "c", "A", "name", "name_1", "id", "total", "unit price", "value", "constructor"];

export const stepNames = ["One", "Two", "Left", "a: b", "2", "toString"];

const quoted = (name) => `[${name}]`;

/**
 * Steps that fit the fields which arrive. Each is given `any`, which picks a field, `number`, which picks a numeric one,
 * and `fresh`, which picks a name.
 */
export const stepMakers = {
  formula: ({ number, fresh }) => {
    const first = fresh();
    const formulas = [
      { field: first, expression: `${quoted(number())} * 10 - ${quoted(number())}` },
      { field: fresh(), expression: `${quoted(first)} + ${quoted(number())}` },
    ];
    return { formulas };
  },
  filter: ({ number }) => ({ condition: `${quoted(number())} >= ${quoted(number())}` }),
  sort: ({ any }) => ({ by: [{ field: any() }] }),
  "select-fields": ({ any, fresh }) => ({ fields: [{ field: any(), rename: fresh() }], others: "keep" }),
  "group-by": ({ any, number, fresh }) => ({
    by: [any()],
    aggregates: [{ name: fresh(), function: "sum", field: number() }],
  }),
  sequence: () => ({}),
  unpivot: ({ number }) => ({ columns: [{ field: number() }] }),
  javascript: ({ number, fresh }) => ({
    script: `var made = field("${number()}") + 1`,
    fields: [{ name: fresh(), type: "integer", variable: "made" }],
  }),
  join: ({ number }) => ({ kind: "left", keys: [{ field: number(), right: number("right") }] }),
  lookup: ({ any, number }) => ({
    keys: [{ field: number(), lookup: number("right") }],
    values: [{ field: any("right") }],
  }),
};

/** The second input of those that have one. */
export const sidePorts = { join: "right", lookup: "lookup" };

export const startingFiles = {
  "samovar.yaml": "samovar: 1\n",
  "left.csv": "a,b,name\n1,7,x\n2,2,y\n3,1,x\n",
  "a.transform.yaml": `samovar: 1
name: a
parameters:
  LEAST: { default: "1" }
steps:
  - name: Left
    type: text-file-input
    file: left.csv
    fields: [{ name: a, type: integer }, { name: b, type: integer }, { name: name }]
  - name: Right
    type: data-grid
    fields: [{ name: id, type: integer }, { name: name }]
    rows: [[1, q], [2, p], [7, o]]
  - name: Both
    type: join
    keys: [{ field: a, right: id }]
    condition: b >= \${LEAST} and name <> name_1
hops:
  - { from: Left, to: Both }
  - { from: Right, to: Both, input: right }
`,
  "a.test.yaml": `samovar: 1
tests:
  - name: The file is read
    step: Left
    expect:
      main:
        fields: [{ name: a, type: integer }, { name: name, type: text }]
        rows: [[1, x], [2, y], [3, x]]
`,
};
