import { CodeXml, Download, ListTree, Search } from "lucide-react";
import { useEffect, useState } from "react";
import { useAction } from "../api/client";
import { PaneBar } from "../app/PaneBar";
import { usePlace } from "../app/place";
import { Document } from "../text/Document";
import { baseName, extensionOf } from "../text/format";
import { languageOf } from "../text/highlight";
import { Button, LinkButton } from "../ui/Button";
import { Failure, Loading } from "../ui/State";
import { BackToPreview } from "./BackToPreview";
import styles from "./Files.module.css";
import { FileText } from "./FileText";
import { download, type FileAt, parentOf, useVersion } from "./file";
import { Media, mediaKindOf } from "./Media";
import { Preview } from "./Preview";
import { Source } from "./Source";
import { reveal } from "./Tree";

const markdown = ["md", "markdown"];
const html = ["html", "htm"];

export function FileView({ file, line }: { file: FileAt; line?: number }) {
  const place = usePlace();
  const [prefersSource, setPrefersSource] = useState<boolean>();
  const [searching, setSearching] = useState(false);
  // A preview's links may have led to another page.
  const [shownPath, setShownPath] = useState<string>();
  const shown = { ...file, path: shownPath ?? file.path };
  const saving = useAction(() => download(shown));
  useEffect(() => reveal(file.projectDirectory, file.path), [file.projectDirectory, file.path]);

  const extension = extensionOf(file.path);
  const hasTwoForms = [...markdown, ...html, "svg"].includes(extension);
  const mediaKind = mediaKindOf(extension);
  const asSource = hasTwoForms ? (prefersSource ?? line !== undefined) : !mediaKind;
  const version = useVersion(asSource ? shown : file);

  const content = () => {
    if (version === undefined) return <Loading />;
    if (asSource) {
      const language = languageOf(shown.path);
      return (
        <FileText file={shown} version={version}>
          {(text) => <Source text={text} language={language} line={line} searching={searching} onSearching={setSearching} />}
        </FileText>
      );
    }
    if (mediaKind) return <Media file={file} version={version} kind={mediaKind} />;
    if (html.includes(extension)) return <Preview file={file} version={version} onShow={setShownPath} />;
    return (
      <FileText file={file} version={version}>
        {(text) => <Document text={text} file={file} />}
      </FileText>
    );
  };

  return (
    <>
      <PaneBar title={baseName(shown.path)} subtitle={parentOf(shown.path)}>
        <BackToPreview />
        {asSource && (
          <Button icon={Search} label="Search this file" aria-pressed={searching} onClick={() => setSearching(!searching)} />
        )}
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
