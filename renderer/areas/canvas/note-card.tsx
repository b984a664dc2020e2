import type { NodeProps } from "@xyflow/react";
import { NodeResizer } from "@xyflow/react";
import { editFlow } from "../../state/flows/tabs.ts";
import type { NoteNode } from "./elements.ts";
import { focusCanvas, useGesture } from "./view.ts";

export function NoteCard({ data: { note, index }, selected }: NodeProps<NoteNode>) {
  const writing = useGesture((gesture) => gesture.writing === index);
  return (
    <>
      <NodeResizer isVisible={selected} minWidth={80} minHeight={40} color="var(--accent)" />
      {writing ? (
        <textarea
          className="note nodrag nowheel"
          aria-label="Note text"
          autoFocus
          value={note.text}
          onChange={({ target }) =>
            editFlow((flow) => (flow.notes[index].text = target.value), { merge: `note ${index}` })
          }
          onBlur={() => useGesture.setState({ writing: undefined })}
          onKeyDown={({ key }) => key === "Escape" && focusCanvas()}
        />
      ) : (
        <div className="note" onDoubleClick={() => useGesture.setState({ writing: index })}>
          {note.text || <span className="muted">Double-click to write</span>}
        </div>
      )}
    </>
  );
}
