# Our own plugins, which are built from the code that buf.gen.yaml generates.
version: v2
inputs:
  - directory: api
plugins:
  - local: [go, run, ./api/internal/reasons]
    out: api/reason
    strategy: all
  - local: [go, run, ./api/internal/reference]
    out: docs
    strategy: all
