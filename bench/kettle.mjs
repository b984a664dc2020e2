const escaped = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** Tags for an object's keys. An array repeats its tag, and a flag is Y or N. */
function tags(object) {
  const content = (value) =>
    typeof value === "object" ? tags(value) : typeof value === "boolean" ? (value ? "Y" : "N") : escaped(value);
  return Object.entries(object)
    .flatMap(([tag, values]) => [values ?? []].flat().map((value) => `<${tag}>${content(value)}</${tag}>`))
    .join("");
}

/** A .ktr whose steps follow one another. `sides` are pairs of a further step and the name of the one that it feeds. */
export function ktr(steps, { sides = [], connection } = {}) {
  const hop = [
    ...steps.slice(1).map(({ name }, index) => ({ from: steps[index].name, to: name, enabled: true })),
    ...sides.map(([{ name }, to]) => ({ from: name, to, enabled: true })),
  ];
  const info = { name: "workload", parameters: { parameter: [{ name: "DATA" }, { name: "OUT" }] } };
  return tags({
    transformation: { info, connection, order: { hop }, step: [...steps, ...sides.map(([step]) => step)] },
  });
}

const fieldTags = (fields, symbols) => ({
  field: fields.map(([name, type, format]) => ({ name, type, format, ...symbols })),
});

export const csvInput = (name, filename, fields, { separator = ",", symbols } = {}) => ({
  name,
  type: "CsvInput",
  filename,
  separator,
  enclosure: '"',
  header: true,
  fields: fieldTags(fields, symbols),
});

/** Writes NAME.csv in the OUT folder. */
export const csvOutput = (name, fields, { separator = ",", format = "UNIX", symbols } = {}) => ({
  name: "write",
  type: "TextFileOutput",
  separator,
  enclosure: '"',
  enclosure_fix_disabled: false,
  header: true,
  format,
  file: { name: `\${OUT}/${name}`, extention: "csv" },
  fields: fieldTags(fields, symbols),
});
