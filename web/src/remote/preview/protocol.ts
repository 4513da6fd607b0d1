/** All that a document can say on its port. `path` is percent-encoded. */
export interface FileRequest {
  id: number;
  path: string;
}

/** Whatever the reason for a missing file, the document learns nothing from it. */
export interface FileReply {
  id: number;
  file?: Blob;
}
