import { useState } from "react";
import type { FunctionHelp } from "../../../shared/analysis.ts";
import { Prose } from "./form-parts.tsx";
import { TextBox } from "./text-box.tsx";

export function FunctionList({ functions }: { functions: FunctionHelp[] }) {
  const [search, setSearch] = useState("");
  const found = functions.filter(({ name, help }) => `${name} ${help}`.toLowerCase().includes(search.toLowerCase()));
  return (
    <aside aria-label="Functions">
      <TextBox label="Find a function" placeholder="Find a function" value={search} onChange={setSearch} />
      <div className="function-list" tabIndex={0}>
        {found.map(({ signature, help, example }) => (
          <div key={signature} className="code-help">
            <code>{signature}</code>
            <p>
              <Prose text={help} />
            </p>
            <samp>{example}</samp>
          </div>
        ))}
      </div>
    </aside>
  );
}
