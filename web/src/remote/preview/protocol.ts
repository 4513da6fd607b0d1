/** All that a document can say on its port. `path` is percent-encoded. */
export interface Wish {
  id: number;
  path: string;
}

/** Whatever the reason for a missing file, the document learns nothing from it. */
export interface Grant {
  id: number;
  file?: Blob;
}
