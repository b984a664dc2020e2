import type { Completion, CompletionContext, CompletionSource } from "@codemirror/autocomplete";
import { javascript } from "@codemirror/lang-javascript";
import { MSSQL, MySQL, PLSQL, PostgreSQL, sql, SQLite } from "@codemirror/lang-sql";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorState, StateField } from "@codemirror/state";
import type { Tooltip } from "@codemirror/view";
import { Decoration, hoverTooltip, MatchDecorator, showTooltip, ViewPlugin } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { FunctionHelp } from "../../../shared/analysis.ts";
import type { SqlHighlighting } from "../../../shared/connection.ts";
import type { Field } from "../../../shared/fields.ts";

export type Language = "expression" | "sql" | "script";

/** What an editor can complete and explain. */
export interface Vocabulary {
  /** `written` is the field as an expression spells it. */
  fields?: (Pick<Field, "name" | "type"> & { written?: string })[];
  functions?: FunctionHelp[];
  variables?: string[];
  tables?: string[];
}

const dialects = { sqlite: SQLite, postgresql: PostgreSQL, mysql: MySQL, plsql: PLSQL, "transact-sql": MSSQL };

const expression = StreamLanguage.define({
  token(stream) {
    if (stream.match(/^'[^']*'?|^"[^"]*"?/)) return "string";
    if (stream.match(/^\/\*.*?(\*\/|$)/)) return "comment";
    if (stream.match(/^\[(?:[^\]]|\]\])*\]?/)) return "variableName";
    if (stream.match(/^\d+(\.\d+)?/)) return "number";
    if (stream.match(/^(and|or|not|in|is|null|true|false|i?like|as|between|case|when|then|else|end)\b/i))
      return "keyword";
    if (stream.match(/^[\p{L}_][\p{L}\p{N}_]*/u))
      return stream.match(/^\s*\(/, false) ? "variableName.function" : "variableName";
    stream.next();
    return null;
  },
  languageData: { closeBrackets: { brackets: ["(", "'"] } },
});

const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: [tags.keyword, tags.null, tags.bool], class: "code-keyword" },
    { tag: [tags.string, tags.regexp], class: "code-string" },
    { tag: tags.number, class: "code-number" },
    {
      tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.typeName],
      class: "code-function",
    },
    { tag: tags.comment, class: "code-comment" },
  ]),
);

const variableMarks = new MatchDecorator({
  regexp: /\$\{[^{}]+\}/g,
  decoration: Decoration.mark({ class: "variable" }),
});
const variables = ViewPlugin.define(
  (view) => ({
    marks: variableMarks.createDeco(view),
    update(update) {
      this.marks = variableMarks.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);

function helpCard({ signature, help, example }: FunctionHelp): HTMLElement {
  const part = (tag: string, textContent: string) => Object.assign(document.createElement(tag), { textContent });
  const card = Object.assign(document.createElement("div"), { className: "code-help" });
  card.append(part("code", signature), part("p", help.replaceAll("`", "")), part("samp", example));
  return card;
}

function completions(language: Language, vocabulary: () => Vocabulary): CompletionSource {
  return (context: CompletionContext) => {
    const { fields = [], functions = [], variables: names = [], tables = [] } = vocabulary();
    const variable = language !== "script" && context.matchBefore(/\$\{[^{}\s]*/);
    if (variable) {
      const closed = context.state.sliceDoc(context.pos, context.pos + 1) === "}";
      return {
        from: variable.from + 2,
        options: names.map((label) => ({ label, apply: closed ? label : `${label}}` })),
      };
    }
    const inText = context.matchBefore(/.*/)!.text.split("'").length % 2 === 0;
    const bracket = language === "expression" && context.matchBefore(/\[[^[\]]*/);
    const word = bracket || context.matchBefore(/[\p{L}_][\p{L}\p{N}_]*/u);
    if (inText || (!word && !context.explicit)) return null;
    const options: Completion[] = fields.map(({ name, type, written = name }) => {
      return { label: bracket ? `[${name}]` : name, apply: written, detail: type, boost: 2 };
    });
    if (!bracket) {
      options.push(...tables.map((label) => ({ label, detail: "table", boost: 1 })));
      options.push(
        ...functions.map((help) => ({
          label: help.name,
          apply: `${help.name}(`,
          detail: "function",
          info: () => helpCard(help),
        })),
      );
    }
    return { from: word ? word.from : context.pos, options };
  };
}

/** Shows a function's help under the pointer, and its signature while its arguments are typed. */
function functionHelp(vocabulary: () => Vocabulary): Extension {
  const helpOf = (name = "") => vocabulary().functions?.find((each) => each.name.toLowerCase() === name.toLowerCase());
  const signatureAt = ({ selection, doc }: EditorState): Tooltip | null => {
    const line = doc.lineAt(selection.main.head);
    const open: RegExpExecArray[] = [];
    for (const token of line.text.slice(0, selection.main.head - line.from).matchAll(/'[^']*'?|\b(\w*)\(|[()]/g)) {
      if (token[0] === ")") open.pop();
      else if (!token[0].startsWith("'")) open.push(token);
    }
    const help = helpOf(open.at(-1)?.[1]);
    if (!help) return null;
    const dom = Object.assign(document.createElement("code"), {
      className: "code-signature",
      textContent: help.signature,
    });
    return { pos: line.from + open.at(-1)!.index, above: true, create: () => ({ dom }) };
  };
  return [
    hoverTooltip(({ state }, position) => {
      const word = state.wordAt(position);
      const help = word && state.sliceDoc(word.to, word.to + 1) === "(" && helpOf(state.sliceDoc(word.from, word.to));
      return word && help ? { pos: word.from, end: word.to, create: () => ({ dom: helpCard(help) }) } : null;
    }),
    StateField.define<Tooltip | null>({
      create: () => null,
      update: (shown, change) =>
        change.isUserEvent("input") || change.isUserEvent("delete")
          ? signatureAt(change.state)
          : change.selection
            ? null
            : shown,
      provide: (field) => showTooltip.from(field),
    }),
  ];
}

export function languageSupport(
  language: Language,
  vocabulary: () => Vocabulary,
  dialect?: SqlHighlighting,
): Extension {
  const syntax = {
    expression: () => [expression, variables],
    sql: () => [sql({ dialect: dialect && dialects[dialect], upperCaseKeywords: true }), variables],
    script: javascript,
  };
  const data = [{ autocomplete: completions(language, vocabulary) }];
  return [syntax[language](), colours, EditorState.languageData.of(() => data), functionHelp(vocabulary)];
}
