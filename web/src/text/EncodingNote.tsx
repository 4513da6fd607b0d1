import { Select } from "../ui/Field";
import { Note } from "../ui/State";

/** By their standard names. The API knows more. */
const encodings = {
  "windows-1252": "Western (Latin-1, Windows-1252)",
  "iso-8859-15": "Western (ISO-8859-15)",
  macintosh: "Western (Mac Roman)",
  "windows-1250": "Central European (Windows-1250)",
  "iso-8859-2": "Central European (ISO-8859-2)",
  "windows-1257": "Baltic (Windows-1257)",
  "windows-1251": "Cyrillic (Windows-1251)",
  "koi8-r": "Cyrillic (KOI8-R)",
  "koi8-u": "Cyrillic (KOI8-U)",
  ibm866: "Cyrillic (DOS 866)",
  "windows-1253": "Greek (Windows-1253)",
  "iso-8859-7": "Greek (ISO-8859-7)",
  "windows-1254": "Turkish (Windows-1254)",
  "windows-1255": "Hebrew (Windows-1255)",
  "windows-1256": "Arabic (Windows-1256)",
  "windows-874": "Thai (Windows-874)",
  "windows-1258": "Vietnamese (Windows-1258)",
  gb18030: "Simplified Chinese (GBK, GB18030)",
  big5: "Traditional Chinese (Big5)",
  shift_jis: "Japanese (Shift JIS)",
  "euc-jp": "Japanese (EUC-JP)",
  "euc-kr": "Korean (EUC-KR)",
};
const utf16 = { "utf-16le": "UTF-16, little-endian", "utf-16be": "UTF-16, big-endian" };

interface Choice {
  /** Empty for UTF-8. */
  encoding: string;
  onChoose(encoding: string): void;
  /** Git finds no lines in UTF-16. */
  subject: "file" | "diff";
}

export function EncodingSelect({ encoding, onChoose, subject }: Choice) {
  const labels = { "": "Choose an encoding", ...encodings, ...(subject === "file" && utf16) };
  const options = Object.entries(labels).map(([value, label]) => ({ value, label }));
  return <Select quiet aria-label="Encoding" value={encoding} options={options} onChange={onChoose} />;
}

/** Says that a text is not UTF-8, and lets the reader say what it is. */
export function EncodingNote({ lossy, ...choice }: Choice & { lossy: boolean }) {
  const { encoding, subject } = choice;
  return (
    <Note tone={lossy ? "warning" : "info"} actions={<EncodingSelect {...choice} />}>
      {lossy
        ? `This ${subject} is not ${encoding ? "in that encoding" : "UTF-8"}. \uFFFD stands for what could not be read.`
        : `This ${subject} is shown in the encoding that you chose.`}
    </Note>
  );
}
