import { dialectSetting } from "../../../compute/script/language.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { parseJobScript, runJobScript } from "../../common/job-script.ts";

export default defineEntry({
  label: "JavaScript",
  icon: "braces",
  effects: true,
  help: "Runs a script, and answers yes if its last statement is true. It has the JavaScript step's functions, `parent_job` to get and set variables, and `previous_result`, `rows`, `errors` and `exit_status` for what the last entry left.",
  keywords: ["script", "evaluate", "condition", "code"],
  settings: setting.object({
    script: setting.script("Script", { description: "JavaScript whose last statement gives the answer." }),
    dialect: dialectSetting,
  }),
  setsVariables: true,
  check: ({ script }) => void parseJobScript(script),
  caption: ({ script }) => script.trim().split("\n")[0].slice(0, 40),
  run: ({ script, dialect }, context) => runJobScript(script, dialect, context),
  examples: [
    {
      title: "Count the turns of a loop",
      settings: {
        script:
          'var turn = Number(parent_job.getVariable("TURN")) + 1;\nparent_job.setVariable("TURN", turn);\nturn < 3;',
      },
      variables: { TURN: "2" },
      outcome: "no",
      sets: { TURN: "3" },
    },
    {
      title: "Look through the result rows",
      settings: {
        script:
          'var total = 0;\nfor (var row of previous_result.getRows()) total += row.getInteger("count", 0);\nif (total == 5) true; else false;',
      },
      input: { fields: { count: "integer" }, rows: [[2], [null], [3]] },
    },
  ],
});
