export function Code({ code }: { code: string; language?: string }) {
  return <pre>{code}</pre>;
}
