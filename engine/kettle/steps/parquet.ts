import { fileList, filePath } from "../mapping/files.ts";
import type { MappingContext, Mappings } from "../mapping/mapping.ts";
import { fieldType, numberOrVariable } from "../mapping/values.ts";

/** By Kettle's and Hop's name, the setting and what Hop adds to a file's name. */
const codecs = new Map([
  ["uncompressed", ["uncompressed", ""]],
  ["none", ["uncompressed", ""]],
  ["snappy", ["snappy", ".snappy"]],
  ["gzip", ["gzip", ".gz"]],
  ["zstd", ["zstd", ".zstd"]],
]);

function codecOf(name: string | undefined, context: MappingContext): string[] {
  const codec = codecs.get(name?.toLowerCase() ?? "none");
  if (!codec) context.unsupported(`${name} compression is not supported`);
  return codec ?? [];
}

export default {
  ParquetFileInput(node, context) {
    const fields = node.all("fields/field").map((field) => {
      const column = field.text("source_field");
      field.ignore("target_length", "target_precision");
      const type = fieldType(field.text("target_type")) ?? "text";
      return { name: field.text("target_field") ?? column, column, type, mask: field.text("target_format") };
    });
    const exampleFile = filePath(node.text("metadata_filename"), context);
    if (fields.length === 0 && !exampleFile) context.unsupported("No fields are listed, and no file to take them from");
    if (node.flag("nulls_when_empty")) context.differs("With no rows to read it gives none, not one row of nulls");
    const settings = { fileField: node.text("filename_field"), keepInput: true, fields };
    return {
      type: "parquet-input",
      settings: { ...settings, exampleFile: fields.length > 0 ? undefined : exampleFile },
    };
  },

  ParquetFileOutput(node, context) {
    node.ignore(
      "version",
      "row_group_size",
      "data_page_size",
      "dictionary_page_size",
      "filename_create_parent_folders",
    );
    const [compression, mark] = codecOf(node.text("compression_codec"), context);
    const ending = `.${node.text("filename_ext") ?? "parquet"}`;
    const own = node.text("filename_datetime_format");
    const stamp = [
      node.flag("filename_include_date") && "-yyyyMMdd",
      node.flag("filename_include_time") && "-HHmmss",
      node.flag("filename_include_datetime") && `-${own}`,
      node.flag("filename_include_copy") && "-00",
    ];
    const size = numberOrVariable(node, "filename_split_size") ?? 0;
    const splitRows = typeof size === "number" && size <= 0 ? Number.MAX_SAFE_INTEGER : size;
    const settings = {
      file: filePath(node.text("filename_base"), context),
      stamp: stamp.filter(Boolean).join("") || undefined,
      ...(node.flag("filename_include_split") && { splitRows, paddedParts: true, oldParts: "keep" }),
      extension: node.flag("filename_compression_before_extension") ? mark + ending : ending + mark,
      evenIfEmpty: false,
      compression,
      fields: node.all("fields/field").map((field) => ({
        name: field.text("source_field"),
        column: field.text("target_field"),
      })),
    };
    return { type: "parquet-output", settings };
  },

  ParquetInput(node, context) {
    node.ignore("file/environment", "passing_through_fields", "ignore_empty_folder");
    const fields = node.all("fields/field").map((field) => {
      field.ignore("parquet_type");
      const type = fieldType(field.text("type")) ?? "text";
      return { name: field.text("name"), column: field.text("path"), type, mask: field.text("format") };
    });
    return { type: "parquet-input", settings: { ...fileList(node, context), fields } };
  },

  ParquetOutput(node, context) {
    node.ignore("parquetVersion", "enableDictionary", "dictPageSize", "rowGroupSize", "dataPageSize");
    if (!node.flag("overrideOutput")) context.differs("A file that is there is replaced");
    context.differs("Each column has its field's type, and may hold nulls");
    const fields = node.all("fields/field").map((field) => {
      field.ignore("type", "precision", "scale");
      if (!field.flag("nullable", true) && field.text("default"))
        context.unsupported("A column has a default for nulls");
      field.ignore("default");
      return { name: field.text("name"), column: field.text("path") };
    });
    const [date, time] = [node.flag("dateInFileName"), node.flag("timeInFileName")];
    const stamp = node.text("dateTimeFormat") ?? (`${date ? "_yyyyMMdd" : ""}${time ? "_HHmmss" : ""}` || undefined);
    const [file, ending] = [filePath(node.text("filename"), context), node.text("extension")];
    const settings = {
      file,
      stamp,
      extension: ending ? `.${ending}` : stamp && "",
      compression: codecOf(node.text("compression"), context)[0],
      fields,
    };
    return { type: "parquet-output", settings };
  },
} satisfies Mappings;
