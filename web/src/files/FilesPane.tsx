export default function FilesPane(_: { directory: string; path: string; line?: number }) {
  return null;
}
