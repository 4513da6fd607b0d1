import { Camera, type LucideIcon, Paperclip } from "lucide-react";
import { type ComponentProps, useEffect, useRef, useState } from "react";
import { Button } from "../ui/Button";
import { useMedia } from "../ui/media";
import { attach } from "./attachments";
import { changeDraft } from "./drafts";

export function attachFiles(sessionId: string, files: FileList): void {
  changeDraft(sessionId, ({ attachments }) => ({ attachments: [...attachments, ...Array.from(files, attach)] }));
}

export function AttachButtons({ sessionId }: { sessionId: string }) {
  const handheld = useMedia("(pointer: coarse)");
  return (
    <>
      <Picker sessionId={sessionId} icon={Paperclip} label="Attach files" multiple />
      {handheld && <Picker sessionId={sessionId} icon={Camera} label="Take a photo" accept="image/*" capture="environment" />}
    </>
  );
}

type PickerProps = { sessionId: string; icon: LucideIcon; label: string } & ComponentProps<"input">;

function Picker({ sessionId, icon, label, ...rest }: PickerProps) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={icon} label={label} onClick={() => input.current?.click()} />
      <input
        {...rest}
        ref={input}
        type="file"
        hidden
        onChange={({ target }) => {
          if (target.files) attachFiles(sessionId, target.files);
          target.value = ""; // Otherwise the same file could not be picked again.
        }}
      />
    </>
  );
}

/** Attaches files that are dropped anywhere on the page, and reports whether some are being dragged over it. */
export function useFileDrop(sessionId: string, enabled: boolean): boolean {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    if (!enabled) return;
    const listening = new AbortController();
    const handle = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(event.type === "dragover");
      if (event.type === "drop") attachFiles(sessionId, event.dataTransfer.files);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, handle, { signal: listening.signal });
    return () => listening.abort();
  }, [sessionId, enabled]);
  return dragging;
}
