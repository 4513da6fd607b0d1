export default function ReadPane(_: { url: string }) {
  return null;
}
