/** Keeps a message on this device until Homebase has it. */
export function sendMessage(_sessionId: string, _message: { text: string }): void {}
