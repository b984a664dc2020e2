import { expect, test } from "vitest";
import { ktr } from "../../testing/kettle.ts";
import { runTestFlow } from "../../testing/run.ts";

const input = {
  fields: { s: "text", n: "integer", x: "float", d: "datetime" },
  rows: [
    [" Tea;42 ", 7, 2.5, "2024-01-31T10:00:00"],
    [null, null, null, null],
  ],
};

/** Runs one of Kettle's steps on `input`, with a hop to each of `targets`. */
function run(type, settings, targets = [], options = {}) {
  const step = [
    { name: "In", type: "Dummy" },
    { name: "Step", type, ...settings },
    ...targets.map((name) => ({ name, type: "Dummy" })),
  ];
  const hop = [["In", "Step"], ...targets.map((to) => ["Step", to])].map(([from, to]) => ({ from, to, enabled: "Y" }));
  return runTestFlow(ktr(step, { order: { hop } }), {
    feeds: { In: input },
    ...options,
  });
}

const fields = (...field) => ({ fields: { field } });
const calculation = (calc_type, field_a, field_b = "", value_type = "Number") => ({
  calculation: { field_name: "r", calc_type, field_a, field_b, value_type },
});
const inPlace = { in_stream_name: "s", out_stream_name: "r" };

test.each([
  ["Calculator", calculation("DIVIDE", "n", "n"), [1, null]],
  ["Calculator", calculation("MULTIPLY", "n", "x"), [17.5, null]],
  ["Calculator", calculation("ADD", "s", "x", "String"), [" Tea;42 2.5", null]],
  ["Calculator", calculation("ADD_MONTHS", "d", "n", "Date"), ["2024-08-31T10:00:00", null]],
  ["Calculator", calculation("STRING_LEN", "s", "", "Integer"), [8, 0]],
  ["Formula", { formula: { field_name: "r", formula_string: "[n] / 2", value_type: "Integer" } }, [3, null]],
  ["Formula", { formula: { field_name: "r", formula_string: "[n] / 3", value_type: "Number" } }, [7 / 3, null]],
  [
    "Janino",
    { formula: { field_name: "r", formula_string: 's == null ? "-" : s.trim()', value_type: "String" } },
    ["Tea;42", "-"],
  ],
  ["Constant", fields({ name: "r", type: "Number", nullif: "1,5", decimal: ",", group: "." }), [1.5, 1.5]],
  [
    "Constant",
    fields({ name: "s", type: "String", nullif: "it's ${FLOW_NAME}" }),
    ["it's ${FLOW_NAME}", "it's ${FLOW_NAME}"],
  ],
  ["GetVariable", fields({ name: "r", type: "String", variable: "${FLOW_NAME}$[21]" }), ["test!", "test!"]],
  [
    "StringOperations",
    fields({ ...inPlace, trim_type: "both", lower_upper: "upper", padding_type: "left", pad_char: "*", pad_len: 8 }),
    ["**TEA;42", null],
  ],
  [
    "ReplaceString",
    fields({ ...inPlace, replace_string: "TEA", replace_by_string: "$", use_regex: "no" }),
    [" $;42 ", null],
  ],
  [
    "ReplaceString",
    fields({ ...inPlace, replace_string: String.raw`(\d)(\d)`, replace_by_string: "$2$1", use_regex: "yes" }),
    [" Tea;24 ", null],
  ],
  [
    "StringCut",
    fields({ in_stream_name: "s", cut_from: 0, cut_to: 1 }, { ...inPlace, cut_from: 1, cut_to: 4 }),
    ["Tea", null],
  ],
  ["ReplaceString", fields({ ...inPlace, replace_string: ";", replace_by_string: "\\\\" }), [" Tea\\42 ", null]],
  ["StringCut", fields({ ...inPlace, cut_from: -1, cut_to: -3 }), ["42", null]],
  [
    "NumberRange",
    {
      inputField: "n",
      outputField: "r",
      fallBackValue: "?",
      rules: { rule: { lower_bound: "-1.7976931348623157E308", upper_bound: 7.5, value: "low" } },
    },
    ["low", "?"],
  ],
  [
    "ConcatFields",
    {
      separator: ";",
      enclosure: '"',
      enclosure_fix_disabled: "N",
      ...fields({ name: "s", type: "String" }, { name: "x", type: "Number", format: "0.00", nullif: "?" }),
      ConcatFields: { targetFieldName: "r" },
    },
    ['" Tea;42 ";2.50', ";?"],
  ],
  [
    "CheckSum",
    { checksumtype: "ADLER32", oldChecksumBehaviour: "N", resultfieldName: "r", ...fields({ name: "n" }) },
    [3670072, 1],
  ],
  ["SystemInfo", fields({ name: "r", type: "command line argument 1" }), [null, null]],
  [
    "ValueMapper",
    {
      field_to_use: "n",
      target_field: "r",
      non_match_default: "other",
      ...fields({ source_value: 7, target_value: "seven" }),
    },
    ["seven", null],
  ],
  ["FieldsChangeSequence", { resultfieldName: "r", start: 5, increment: 1, ...fields({ name: "s" }) }, [5, 5]],
  ["Sequence", { valuename: "r", start_at: 1, increment_by: 2, max_value: "9223372036854775807" }, [1, 3]],
  [
    "RegexEval",
    { matcher: "s", script: String.raw`.*;(\d+) `, allowcapturegroups: "Y", ...fields({ name: "r", type: "Integer" }) },
    [42, null],
  ],
])("%s adds its field (%#)", async (type, settings, values) => {
  const result = await run(type, settings);
  expect(result.problems).toEqual([]);
  expect(result.rows("Step").map((row) => row.slice(4))).toEqual(values.map((value) => [value]));
});

test.each([
  ["SetValueConstant", fields({ name: "n", value: "-1" }), [-1, -1]],
  ["ValueMapper", { field_to_use: "n", ...fields({ source_value: 7, target_value: 70 }) }, [70, null]],
  ["NullIf", fields({ name: "n", value: "7" }), [null, null]],
  ["IfNull", { selectValuesType: "Y", valuetypes: { valuetype: { name: "Integer", value: "0" } } }, [7, 0]],
])("%s changes a field in its own type", async (type, settings, values) => {
  expect((await run(type, settings)).rows("Step").map((row) => row[1])).toEqual(values);
});

test("System info's periods meet without a gap", async () => {
  const kinds = ["last week end us", "this week start us", "today start", "this quarter end", "next quarter start"];
  const result = await run("SystemInfo", fields(...kinds.map((type) => ({ name: type, type }))));
  const [lastWeek, week, today, quarter, nextQuarter] = result
    .rows("Step")[0]
    .slice(4)
    .map((time) => new Date(`${time}Z`));
  expect([week - lastWeek, week.getUTCDay(), nextQuarter - quarter]).toEqual([1, 0, 1]);
  expect(today - week).toBe(today.getUTCDay() * 86_400_000);
});

test("Get variables makes one row when it starts a flow", async () => {
  const step = [
    { name: "Step", type: "GetVariable", ...fields({ name: "n", type: "Integer", variable: "${N}" }) },
    { name: "Out", type: "Dummy" },
  ];
  const flow = ktr(step, { order: { hop: { from: "Step", to: "Out", enabled: "Y" } } });
  expect((await runTestFlow(flow, { variables: { N: "5" } })).rows("Out")).toEqual([[5]]);
});

test.each([
  ["JavaFilter", { condition: "n != null && n > 0", send_true_to: "A", send_false_to: "B" }],
  [
    "SwitchCase",
    {
      fieldname: "n",
      case_value_type: "Integer",
      default_target_step: "B",
      cases: { case: { value: "7", target_step: "A" } },
    },
  ],
])("%s sends rows to its targets, and none elsewhere", async (type, settings) => {
  const result = await run(type, settings, ["A", "B", "C"]);
  expect(["A", "B", "C"].map((name) => result.rows(name))).toEqual([[input.rows[0]], [input.rows[1]], []]);
});

test.each([
  ["text", ["007", "7", "8", null], { case_value_type: "Integer" }, "7", ["007", "7"]],
  ["text", ["007", "7.0", "7.5"], { case_value_type: "Number" }, "7", ["007", "7.0"]],
  [
    "text",
    ["1.5", "15"],
    { case_value_type: "BigNumber", case_value_decimal: ",", case_value_group: "." },
    "1,50",
    ["1.5"],
  ],
  ["text", ["Y", "true", "N"], { case_value_type: "Boolean" }, "Y", ["Y", "true"]],
  ["text", ["007", "7"], { case_value_type: "String" }, "7", ["7"]],
  ["float", [1.4, 1.5, 2, 2.5], { case_value_type: "Integer" }, "2", [1.5, 2]],
  ["integer", [7], { case_value_type: "String" }, "007", []],
  ["integer", [7, 8], { case_value_type: "None" }, "7", [7]],
  ["integer", [7, null], { case_value_type: "Integer" }, "", [null]],
  [
    "datetime",
    ["2024-01-31T00:00:00", null],
    { case_value_type: "Date", case_value_format: "dd.MM.yyyy" },
    "31.01.2024",
    ["2024-01-31T00:00:00"],
  ],
])("Switch / case converts the %s field %j by %j", async (type, values, tags, value, matches) => {
  const settings = { fieldname: "v", ...tags, default_target_step: "B", cases: { case: { value, target_step: "A" } } };
  const feeds = { In: { fields: { v: type }, rows: values.map((each) => [each]) } };
  const result = await run("SwitchCase", settings, ["A", "B"], { feeds });
  expect(result.rows("A").flat()).toEqual(matches);
  expect(result.rows("B")).toHaveLength(values.length - matches.length);
});

const midnight = { type: "Date", text: "2024/01/31 00:00:00.000", mask: "yyyy-MM-dd" };

test.each([
  ["text", { type: "Integer", text: "7", mask: "000" }, "007", "7"],
  ["text", { type: "Number", text: "7.0", mask: "#.#;-#.#" }, "7", "7.0"],
  ["text", midnight, "2024-01-31", "2024-01-30"],
  ["datetime", midnight, "2024-01-31T00:00:00", "2024-01-31T10:00:00"],
  ["integer", { type: "Number", text: "7.0", mask: "#.#;-#.#" }, 7, 8],
  ["float", { type: "Integer", text: "7", mask: "000" }, 7, 7.2],
])("Filter rows compares a %s field with the constant %j", async (type, value, equal, other) => {
  const compare = { condition: { leftvalue: "v", function: "=", value } };
  const feeds = { In: { fields: { v: type }, rows: [[equal], [other]] } };
  expect((await run("FilterRows", { compare }, ["A"], { feeds })).rows("A")).toEqual([[equal]]);
});

test("a value for all nulls fails only the rows where it does not suit", async () => {
  const result = await run("IfNull", { replaceAllByValue: "n/a" });
  expect([result.problems, result.rejected("Step")]).toEqual([
    [],
    [expect.stringContaining('n "n/a" is not an integer')],
  ]);
});

test("Validator rejects with its own description", async () => {
  const validator_field = {
    name: "n",
    data_type: "Integer",
    null_allowed: "Y",
    max_value: 5,
    error_description: "Too many",
  };
  expect((await run("Validator", { validator_field })).rejected("Step")).toEqual(["Too many"]);
});

test("what has no counterpart is refused before the run", async () => {
  const result = await run("Calculator", calculation("GEOMETRY_FROMXY", "n", "x"));
  expect(result.problems[0].message).toMatch("GEOMETRY_FROMXY");
});
