export interface LineComment {
  path: string;
  line: number;
  side: "old" | "new";
  quote: string;
  text: string;
}
export function addToDraft(_sessionId: string, _text: string): void {}
export function addComment(_sessionId: string, _comment: LineComment): void {}
export function beginReplace(_sessionId: string, _messageId: string, _text: string): void {}
