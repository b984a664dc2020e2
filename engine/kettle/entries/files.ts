import {
  chosenFiles,
  entryStamp,
  ifTaken,
  leastFiles,
  noteSuccessCondition,
  refuseOptions,
  stampBeforeEnding,
} from "../settings/entry-parts.ts";
import { filePath } from "../mapping/files.ts";
import type { MappingContext, Mappings, StepMapping } from "../mapping/mapping.ts";
import type { XmlNode } from "../mapping/xml.ts";

const rowsOf = (node: XmlNode, tag: string) => node.all("fields/field").filter((field) => field.text(tag));

/** `files`, or the result rows in their place. */
function listedFiles(node: XmlNode, context: MappingContext) {
  if (node.flag("arg_from_previous")) return { fromRows: true };
  const subfolders = node.flag("include_subfolders");
  return {
    files: rowsOf(node, "name").map((field) => ({
      ...chosenFiles(field, context, ["name"], ["filemask"]),
      subfolders,
      optional: true,
    })),
  };
}

/** Newer files mark how a path was chosen in front of it. */
const withoutMark = (path: string | undefined) => path?.replace(/^EMPTY_(SOURCE|DEST)_URL-\d+-/, "");

function transferOf(node: XmlNode, context: MappingContext) {
  refuseOptions(node, context, { simulate: "Simulating" });
  if (node.flag("include_subfolders") && node.flag(["copy_empty_folders", "move_empty_folders"]))
    context.differs("Empty subfolders are left out");
  const files = rowsOf(node, "source_filefolder").map((field) => ({
    path: filePath(withoutMark(field.text("source_filefolder")), context),
    match: field.text("wildcard"),
    subfolders: node.flag("include_subfolders"),
    to: filePath(withoutMark(field.text("destination_filefolder")), context),
  }));
  const rowSubfolders = node.flag("include_subfolders");
  const chosen = node.flag("arg_from_previous") ? { fromRows: true, targetsInRows: true, rowSubfolders } : { files };
  return { ...chosen, toFile: node.flag("destination_is_a_file"), addToResult: node.flag("add_result_filesname") };
}

const MOVE_FILES: StepMapping = (node, context) => {
  const given = node.text("iffileexists") ?? "do_nothing";
  const existing = { do_nothing: "skip", overwrite_file: "replace", unique_name: "number", fail: "fail" }[given];
  if (!existing) context.unsupported(`"${given}" for a file that is already there is not supported`);
  noteSuccessCondition(node, context);
  const options = {
    existing: ifTaken(existing, context),
    flatten: node.flag("DoNotKeepFolderStructure"),
    stamp: stampBeforeEnding(node, context),
    atLeast: leastFiles(node),
  };
  return { type: "move-files", settings: { ...transferOf(node, context), ...options } };
};

const COPY_MOVE_RESULT_FILENAMES: StepMapping = (node, context) => {
  const filtered = node.flag("specify_wildcard") && {
    resultMatch: node.text("wildcard"),
    resultExcept: node.text("wildcardexclude"),
  };
  const chosen = { fromResult: true, ...filtered };
  const action = node.text("action") ?? "copy";
  noteSuccessCondition(node, context);
  if (action === "delete") return { type: "delete-files", settings: chosen };
  const settings = {
    ...chosen,
    to: filePath(node.text("destination_folder"), context),
    existing: node.flag("OverwriteFile") ? "replace" : "skip",
    stamp: stampBeforeEnding(node, context),
    atLeast: leastFiles(node),
    addToResult: node.flag("AddDestinationFilename"),
    forgetOriginals: node.flag("RemovedSourceFilename"),
  };
  return { type: action === "move" ? "move-files" : "copy-files", settings };
};

function afterwardsOf(node: XmlNode, tag: string, context: MappingContext) {
  const afterwards = ["keep", "delete", "move"][node.number(tag) ?? 0];
  return { afterwards, moveTo: afterwards === "move" ? filePath(node.text("movetodirectory"), context) : undefined };
}

const ZIP_FILE: StepMapping = (node, context) => {
  if (!/^1\b/.test(node.text("stored_source_path_depth") ?? "1"))
    context.differs("Names in the zip start at the chosen folder");
  const settings = {
    files: [
      {
        ...chosenFiles(node, context, ["sourcedirectory"], ["wildcard"], ["wildcardexclude"]),
        subfolders: node.flag("include_subfolders"),
      },
    ],
    to: filePath(node.text("zipfilename"), context),
    existing: ifTaken(["number", "add", "skip", "fail"][node.number("ifzipfileexists") ?? -1] ?? "replace", context),
    stamp: entryStamp(node),
    addToResult: node.flag("addfiletoresult"),
    ...afterwardsOf(node, "afterzip", context),
  };
  const inRows = { files: [], to: undefined, zipsInRows: true, rowSubfolders: node.flag("include_subfolders") };
  return { type: "zip", settings: { ...settings, ...(node.flag("isfromprevious") && inRows) } };
};

const UNZIP: StepMapping = (node, context) => {
  const given = node.text("iffileexists")?.toUpperCase() ?? "SKIP";
  // Hop writes the number of the choice.
  const choices: (string | undefined)[] = ["skip", "replace", "number", "fail"];
  const existing = choices[Number(given)] ?? choices[["SKIP", "OVERWRITE", "UNIQ", "FAIL"].indexOf(given)];
  if (!existing) context.unsupported("Replacing a file depending on its size is not supported");
  if (entryStamp(node))
    refuseOptions(node, context, { addOriginalTimestamp: "Adding each file's own time to its name" });
  noteSuccessCondition(node, context);
  const settings = {
    ...(node.flag("isfromprevious")
      ? { fromRows: true }
      : { files: [chosenFiles(node, context, ["zipfilename"], ["wildcardSource"])] }),
    to: filePath(node.text("targetdirectory", "sourcedirectory"), context),
    existing: ifTaken(existing, context),
    match: node.text("wildcard"),
    except: node.text("wildcardexclude"),
    ownFolder: node.flag("rootzip"),
    stamp: entryStamp(node),
    atLeast: leastFiles(node),
    addToResult: node.flag("addfiletoresult"),
    ...afterwardsOf(node, "afterunzip", context),
  };
  return { type: "unzip", settings };
};

export default {
  MOVE_FILES,
  COPY_MOVE_RESULT_FILENAMES,
  ZIP_FILE,
  UNZIP,
  COPY_FILES: (node, context) => ({
    type: node.flag("remove_source_files") ? "move-files" : "copy-files",
    settings: { ...transferOf(node, context), existing: node.flag("overwrite_files") ? "replace" : "skip" },
  }),
  CREATE_FILE: (node, context) => ({
    type: "write-file",
    settings: {
      file: filePath(node.text("filename"), context),
      existing: node.flag("fail_if_file_exists") ? "fail" : "skip",
      addToResult: node.flag("add_filename_result"),
    },
  }),
  WRITE_TO_FILE: (node, context) => ({
    type: "write-file",
    settings: {
      file: filePath(node.text("filename"), context),
      text: node.text("content"),
      existing: node.flag("appendFile") ? "append" : "replace",
      encoding: node.text("encoding"),
    },
  }),
  CREATE_FOLDER: (node, context) => ({
    type: "create-folder",
    settings: { folder: filePath(node.text("foldername"), context), mustBeNew: node.flag("fail_of_folder_exists") },
  }),
  DELETE_FILE: (node, context) => ({
    type: "delete-files",
    settings: { file: filePath(node.text("filename"), context), mustExist: node.flag("fail_if_file_not_exists") },
  }),
  DELETE_FILES: (node, context) => ({ type: "delete-files", settings: listedFiles(node, context) }),
  DELETE_FOLDERS(node, context) {
    const folders = rowsOf(node, "name").map((field) => filePath(field.text("name"), context));
    return { type: "delete-files", settings: node.flag("arg_from_previous") ? { foldersFromRows: true } : { folders } };
  },
  ADD_RESULT_FILENAMES: (node, context) => ({
    type: "result-files",
    settings: { forget: node.flag("delete_all_before"), ...listedFiles(node, context) },
  }),
  DELETE_RESULT_FILENAMES: (node) => ({
    type: "result-files",
    settings: {
      forget: true,
      ...(node.flag("specify_wildcard") && {
        forgetMatch: node.text("wildcard"),
        forgetExcept: node.text("wildcardexclude"),
      }),
    },
  }),
} satisfies Mappings;
