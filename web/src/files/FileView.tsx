import { CodeXml, Download, ListTree } from "lucide-react";
import { useEffect, useState } from "react";
import { transport, useAction } from "../api/client";
import { PaneBar } from "../app/PaneBar";
import { usePlace } from "../app/place";
import { baseName } from "../text/format";
import { languageOf } from "../text/highlight";
import { Markdown } from "../text/Markdown";
import { Button, LinkButton } from "../ui/Button";
import { Failure, Loading } from "../ui/State";
import styles from "./Files.module.css";
import { download, type FileAt, parentOf, useRead, useVersion } from "./file";
import { LoadedFile } from "./LoadedFile";
import { Media, mediaKindOf } from "./Media";
import { Preview } from "./Preview";
import { Source } from "./Source";
import { reveal } from "./Tree";

const markdown = ["md", "markdown"];
const html = ["html", "htm"];

export function FileView({ file, line }: { file: FileAt; line?: number }) {
  const place = usePlace();
  const version = useVersion(file);
  const [prefersSource, setPrefersSource] = useState<boolean>();
  const saving = useAction(() => download(file));
  useEffect(() => reveal(file.projectDirectory, file.path), [file.projectDirectory, file.path]);

  const extension = languageOf(file.path);
  const hasTwoForms = [...markdown, ...html, "svg"].includes(extension);
  const asSource = hasTwoForms && (prefersSource ?? line !== undefined);
  const mediaKind = mediaKindOf(extension);

  const content = () => {
    if (version === undefined) return <Loading />;
    if (mediaKind && !asSource) return <Media file={file} version={version} kind={mediaKind} />;
    if (html.includes(extension) && !asSource) return <Preview file={file} />;
    return <Text file={file} version={version} line={line} rendered={markdown.includes(extension) && !asSource} />;
  };

  return (
    <>
      <PaneBar title={baseName(file.path)} subtitle={parentOf(file.path)}>
        {hasTwoForms && (
          <Button icon={CodeXml} label="Source" aria-pressed={asSource} onClick={() => setPrefersSource(!asSource)} />
        )}
        <Button icon={Download} label="Download" disabled={saving.isPending} onClick={() => saving.mutate()} />
        <LinkButton icon={ListTree} label="All files" href={place.to({ pane: { pane: "files" } })} />
      </PaneBar>
      <div className={styles.notes}>
        <Failure error={saving.error} />
      </div>
      {content()}
    </>
  );
}

function Text({ file, version, line, rendered }: { file: FileAt; version: string; line?: number; rendered: boolean }) {
  const text = useRead(["text", file, version], (signal) => transport.call("files.readContent", file, signal));
  return (
    <LoadedFile query={text}>
      {({ content }) =>
        rendered && content ? (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: The keyboard must be able to scroll it.
          <article tabIndex={0} className={styles.document}>
            <Markdown text={content} directory={file.projectDirectory} folder={parentOf(file.path)} />
          </article>
        ) : (
          <Source text={content} language={languageOf(file.path)} line={line} />
        )
      }
    </LoadedFile>
  );
}
