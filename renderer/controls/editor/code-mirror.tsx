import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder as placeholderText, tooltips } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { CodeEditorProps } from "./code-editor.tsx";
import { languageSupport } from "./code-languages.ts";

const fromOutside = Annotation.define<true>();

export default function CodeMirror(props: CodeEditorProps) {
  const { label, language, dialect, value, problems, placeholder = "", numbered, autoFocus } = props;
  const readOnly = !props.onChange;
  const parent = useRef<HTMLDivElement>(null);
  const takesFocus = useRef(autoFocus);
  const [view, setView] = useState<EditorView>();
  const latest = useEffectEvent(() => props);

  useEffect(() => {
    const made = new EditorView({
      parent: parent.current!,
      doc: latest().value,
      extensions: [
        languageSupport(language, () => latest().vocabulary ?? {}, dialect),
        autocompletion({ icons: false }),
        language === "expression" ? [] : closeBrackets(),
        bracketMatching(),
        indentOnInput(),
        numbered ? lineNumbers() : [],
        history(),
        keymap.of([{ key: "Tab", run: acceptCompletion }, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
        tooltips({ position: "fixed" }),
        placeholderText(placeholder),
        EditorState.readOnly.of(readOnly),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((each) => each.annotation(fromOutside)))
            latest().onChange?.(state.doc.toString());
        }),
      ],
    });
    if (takesFocus.current) made.focus();
    takesFocus.current = false;
    setView(made);
    // A dialog would take the Escape that is meant for the list of completions.
    const escape = (event: KeyboardEvent) => event.key === "Escape" && closeCompletion(made) && event.preventDefault();
    window.addEventListener("keydown", escape, true);
    return () => {
      window.removeEventListener("keydown", escape, true);
      takesFocus.current = made.dom.contains(document.activeElement);
      made.destroy();
    };
  }, [label, language, dialect, placeholder, numbered, readOnly]);

  useEffect(() => {
    const wanted = latest().value;
    if (!view || view.state.doc.eq(view.state.toText(wanted))) return;
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: wanted },
      annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)],
    });
  }, [view, value]);

  const faults = JSON.stringify(problems ?? []);
  useEffect(() => {
    if (!view) return;
    const { length } = view.state.doc;
    const diagnostics = (latest().problems ?? []).flatMap(({ range, severity, message }) =>
      range
        ? [{ from: Math.max(0, Math.min(range[0], length - 1)), to: Math.min(range[1], length), severity, message }]
        : [],
    );
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [view, faults]);

  return <div ref={parent} className="code-editor" data-language={language} />;
}
