version: v2
clean: true
inputs:
  # Outside this repository, name the folder that `tablefold protos DIR` wrote.
  - directory: ../../proto
plugins:
  - local: protoc-gen-es
    out: src/gen
    opt: target=ts
