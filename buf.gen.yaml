version: v2
inputs:
  - directory: api
plugins:
  - local: [go, tool, protoc-gen-go]
    out: api
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-go-grpc]
    out: api
    opt: [paths=source_relative, require_unimplemented_servers=false]
  - local: [go, tool, protoc-gen-grpc-gateway]
    out: api
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-openapiv2]
    out: api
    strategy: all
    opt: [allow_merge=true, merge_file_name=homebase, disable_default_errors=true, omit_enum_default_value=true]
