import { lazy, Suspense, useState } from "react";
import type { Problem } from "../../../shared/analysis.ts";
import type { SqlHighlighting } from "../../../shared/connection.ts";
import type { Language, Vocabulary } from "./code-languages.ts";
import "./code-editor.css";

export interface CodeEditorProps {
  label: string;
  language: Language;
  value: string;
  /** Without it the text is read-only. */
  onChange?(text: string): void;
  dialect?: SqlHighlighting;
  vocabulary?: Vocabulary;
  /** Those with a range are underlined. */
  problems?: Problem[];
  placeholder?: string;
  numbered?: boolean;
  autoFocus?: boolean;
}

const CodeMirror = lazy(() => import("./code-mirror.tsx"));

export function CodeEditor(props: CodeEditorProps) {
  // Its stand-in takes the focus and hands it on, so that Tab does not pass over an editor that is still loading.
  const [isAwaited, setAwaited] = useState(false);
  const meanwhile = (
    <div className="code-editor" data-language={props.language}>
      <pre tabIndex={0} onFocus={() => setAwaited(true)} onBlur={() => setAwaited(false)}>
        {props.value}
      </pre>
    </div>
  );
  return (
    <Suspense fallback={meanwhile}>
      <CodeMirror {...props} autoFocus={props.autoFocus || isAwaited} />
    </Suspense>
  );
}
