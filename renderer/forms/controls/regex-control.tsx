import { useCallback, useState } from "react";

import { host } from "../../host.ts";
import { IconButton } from "../../controls/basics/button.tsx";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import type { ControlProps } from "../model/form-context.ts";
import { asText, sampleOf, textBeside, useForm } from "../model/form-context.ts";
import { ProblemList } from "./form-parts.tsx";
import { TextSetting } from "./text-setting.tsx";

function RegexTester({ pattern, samples }: { pattern: string; samples: string[] }) {
  const [own, setOwn] = useState<string>();
  const text = own ?? samples.join("\n");
  const ask = useCallback(async () => {
    const lines = text.split("\n");
    return (await host.tryRegex(pattern, lines)).map((match, index) => ({ line: lines[index], match }));
  }, [pattern, text]);
  const { answer = [], error } = useAnswer(pattern && text ? ask : undefined, 80);
  return (
    <div className="tester" role="group" aria-label="Pattern tester">
      <textarea
        className="input"
        aria-label="Text to test"
        placeholder="Text to test, one value on each line"
        value={text}
        onChange={({ target }) => setOwn(target.value)}
      />
      {error && <ProblemList problems={[{ severity: "error", message: error }]} />}
      {answer.map(({ line, match }, index) => (
        <p key={index}>
          {match ? line.slice(0, match.range[0]) : line}
          {match && <mark>{line.slice(...match.range)}</mark>}
          {match ? line.slice(match.range[1]) : <small> no match</small>}
          {match?.groups.map((group, at) => (
            <small key={at}>{` $${at + 1} = ${group ?? "null"}`}</small>
          ))}
        </p>
      ))}
    </div>
  );
}

export function RegexControl(control: ControlProps) {
  const form = useForm();
  const [testing, setTesting] = useState(false);
  const field = textBeside(form, control.path, "field") || textBeside(form, [], "field");
  const samples = sampleOf(form, field, "input")?.values.map(asText) ?? [];
  return (
    <>
      <TextSetting control={control} code>
        <IconButton
          icon="flask-conical"
          label={`Test ${control.label}`}
          aria-pressed={testing}
          onClick={() => setTesting(!testing)}
        />
      </TextSetting>
      {testing && <RegexTester pattern={asText(control.value)} samples={samples} />}
    </>
  );
}
