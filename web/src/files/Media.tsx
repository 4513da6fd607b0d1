import { FileText, FileWarning } from "lucide-react";
import { useState } from "react";
import { transport, useAction } from "../api/client";
import { baseName, extensionOf } from "../text/format";
import { Button } from "../ui/Button";
import { isIos } from "../ui/ios";
import { Empty, Failure } from "../ui/State";
import styles from "./Files.module.css";
import { download, type FileAt, useRead } from "./file";
import { ImageView } from "./ImageView";
import { LoadedFile } from "./LoadedFile";

const extensions = {
  image: "png apng jpg jpeg jpe jfif pjp pjpeg gif webp avif heic heif jxl bmp ico cur tif tiff svg".split(" "),
  audio: ["mp3", "m4a", "aac", "wav", "flac", "ogg", "oga", "opus", "aif", "aiff", "caf", "wma", "amr"],
  video: ["mp4", "m4v", "webm", "mov", "mkv", "avi", "mpg", "mpeg", "wmv", "flv", "ogv", "3gp"],
  pdf: ["pdf"],
};

type Kind = keyof typeof extensions;

export function mediaKindOf(extension: string): Kind | undefined {
  return (Object.keys(extensions) as Kind[]).find((kind) => extensions[kind].includes(extension));
}

/** An element does not say why it failed. Its URL may have expired, or else the browser lacks the codec. */
const attempts = [{}, {}, { transcode: true }];

interface Props {
  file: FileAt;
  version: string;
  kind: Kind;
}

export function Media(props: Props) {
  return props.kind === "pdf" && isIos() ? <PdfElsewhere file={props.file} /> : <Embedded {...props} />;
}

/** In a frame, iOS shows a PDF's first page as if it were all. */
function PdfElsewhere({ file }: { file: FileAt }) {
  const saving = useAction(() => download(file));
  return (
    <Empty icon={FileText} title="A PDF opens in another app">
      <p>Within a page, this device would show only its first page.</p>
      <Button kind="primary" disabled={saving.isPending} onClick={() => saving.mutate()}>
        Get the PDF
      </Button>
      <Failure error={saving.error} />
    </Empty>
  );
}

function Embedded({ file, version, kind }: Props) {
  const [failed, setFailed] = useState({ version, count: 0 });
  const failures = failed.version === version ? failed.count : 0;
  const [blurred, setBlurred] = useState(false);
  const fullSize = blurred && failures === 0;
  const source = useRead(["media", file, version, failures, fullSize], () =>
    transport.fileUrl(
      kind === "pdf"
        ? { method: "files.readBinary", params: file }
        : { method: "files.readMediaRendition", params: { ...file, fullSize, ...attempts[failures] } },
    ),
  );
  if (failures === attempts.length || (kind === "pdf" && !navigator.pdfViewerEnabled)) {
    return (
      <Empty icon={FileWarning} title="This browser cannot show it">
        <p>Download it to open it in another program.</p>
      </Empty>
    );
  }

  const name = baseName(file.path);
  const onError = () => setFailed({ version, count: failures + 1 });
  const Player = kind === "audio" ? "audio" : "video";
  const show = ({ url }: { url: string }) => {
    if (kind === "pdf") return <iframe key={url} title={name} src={url} className={styles.frame} />;
    if (kind === "image") {
      const vector = extensionOf(name) === "svg";
      return <ImageView url={url} name={name} vector={vector} onBlurred={() => setBlurred(true)} onError={onError} />;
    }
    return (
      <div className={styles.media}>
        <Player src={url} aria-label={name} controls playsInline preload="metadata" onError={onError} />
      </div>
    );
  };
  return <LoadedFile query={source}>{show}</LoadedFile>;
}
