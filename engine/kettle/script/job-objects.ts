import { logVariables } from "../../base/log-columns.ts";

/** Runs in the realm of a job's script, and gives it what Kettle's and Hop's job scripts expect. */
export const JOB_OBJECTS = `
var $_answer = false;
var $_facts = JSON.parse($_given);
var $_list = (items) => new java.util.ArrayList(items);
var rows = $_list($_facts.values.map((values, row) => {
  const getter = (convert) => (field, otherwise) => {
    const at = typeof field === "number" ? field : $_facts.names.findIndex((name) => name.toLowerCase() === String(field).toLowerCase());
    if (at < 0) throw new Error("The result rows have no field " + field);
    return values[at] === null ? (otherwise ?? null) : convert(values[at], $_facts.texts[row][at]);
  };
  const getNumber = getter((value) => Number(value));
  const getDate = getter((value) => new Date(value));
  const getText = getter((_, text) => text);
  const toString = () => values.map((_, at) => "[" + getText(at) + "]").join(", ");
  return { toString, getString: (field, otherwise) => $_text(getText(field, otherwise)), getInteger: getNumber, getNumber, getBigNumber: getNumber, getBoolean: getter((value) => value === true), getDate, size: () => values.length };
}));
var { errors = 0, exitStatus: exit_status = 0, files: files_retrieved = 0, read: lines_read = 0, written: lines_written = 0,
  input: lines_input = 0, output: lines_output = 0, updated: lines_updated = 0, rejected: lines_rejected = 0 } = $_facts.figures;
var is_windows = $_facts.isWindows;
var previous_result = {
  getResult: () => $_facts.success, getNrErrors: () => errors, getExitStatus: () => exit_status, getRows: () => rows,
  getNrFilesRetrieved: () => files_retrieved, getNrLinesRead: () => lines_read, getNrLinesWritten: () => lines_written,
  getNrLinesInput: () => lines_input, getNrLinesOutput: () => lines_output, getNrLinesUpdated: () => lines_updated,
  getNrLinesRejected: () => lines_rejected, getResultFilesList: () => $_list($_facts.files.map((path) => ({ getFile: () => path, toString: () => path }))),
};
for (const [getter, get] of Object.entries(previous_result)) previous_result[getter[3].toLowerCase() + getter.slice(4)] = get();
var $_job = (scope, above, parameters = new Map()) => ({
  setParameterValue: (name, value) => void parameters.set(String(name), value),
  activateParameters: () => parameters.forEach((value, name) => setVariable(name, value, scope)),
  getBatchId: () => Number(_step_.getVariable("${logVariables.job.batch}", "0")),
  environmentSubstitute: (text) => _step_.environmentSubstitute(text),
  getVariable: (name, otherwise) => _step_.getVariable(name, otherwise), getParameterValue: (name) => _step_.getVariable(name),
  setVariable: (name, value) => void setVariable(String(name), value, scope), getParentJob: above, getParentWorkflow: above,
  getJobname: () => $_text($_facts.job), getWorkflowName: () => $_facts.job, getName: () => $_facts.job, getLogChannel: () => _step_,
});
var parent_job = $_job("p", () => $_job("g", () => $_job("r", () => null)));
var parent_workflow = parent_job;
var _entry_ = _step_;
var _action_ = _step_;
// Not declared, so that a script may declare these names itself.
action = _step_;
log = _step_;
`;
