import { File } from "lucide-react";
import { type ReactNode, useState } from "react";
import { transport } from "../api/client";
import { hasReason } from "../api/transport";
import { EncodingNote, EncodingSelect } from "../text/EncodingNote";
import { Empty, Note } from "../ui/State";
import styles from "./Files.module.css";
import { type FileAt, useRead } from "./file";
import { LoadedFile } from "./LoadedFile";

/** Reads a file's text for its child, in the encoding that the reader chooses if it is not UTF-8. */
export function FileText({ file, version, children }: { file: FileAt; version: string; children(text: string): ReactNode }) {
  const [decodeAs, setDecodeAs] = useState("");
  const text = useRead(["text", file, version, decodeAs], (signal) =>
    transport.call("files.readContent", { ...file, decodeAs }, signal),
  );
  const choice = { subject: "file", encoding: decodeAs, onChoose: setDecodeAs } as const;
  // UTF-16 without a byte-order mark looks binary.
  const remedy = hasReason(text.error, "FILE_IS_BINARY") && <EncodingSelect {...choice} />;
  return (
    <LoadedFile query={text} remedy={remedy}>
      {({ content, encoding, byteOrderMark, lossy }) => (
        <>
          <div className={styles.notes}>
            {!byteOrderMark && (lossy || decodeAs) && <EncodingNote lossy={lossy} {...choice} />}
            {byteOrderMark && lossy && (
              <Note tone="warning">
                {`This file is marked as ${encoding.toUpperCase()}, but not all of it is. \uFFFD stands for what could not be read.`}
              </Note>
            )}
          </div>
          {content ? children(content) : <Empty icon={File} title="This file is empty" />}
        </>
      )}
    </LoadedFile>
  );
}
