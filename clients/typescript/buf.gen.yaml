version: v2
clean: true
inputs:
  # The core contracts only. The client knows no game.
  - directory: ../../proto
    paths: [../../proto/tablefold/api/v1]
plugins:
  - local: [node, generate.mjs]
    out: src/gen
    opt: target=ts
    strategy: all
