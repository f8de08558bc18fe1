# Hooks for pre-commit. See docs/ci.md.
#
# They take the files that `cuvet check FOLDER` would, at any depth. pyproject.toml and *.in are
# left out, since a lock beside them says more; a project with no lock names them in `files`.
- id: cuvet
  name: cuvet check
  description: Checks that requirements, locks and Dockerfiles install what runs on your GPUs.
  language: python
  entry: cuvet check
  require_serial: true
  files: &manifests |
    (?xi)(^|/)(
      [^/]*requirements[^/]*\.txt | requirements/[^/]*\.txt |
      (uv|poetry)\.lock | pylock(\.[^/]*)?\.toml | environment[^/]*\.ya?ml |
      (docker|container)file([._-][^/]*)? | [^/]*\.dockerfile
    )$
  exclude: &others |
    (?xi)
      (^|[/._-])(cpu|rocm|amd|hip|xpu|intel|ipex|npu|tpu|mps|mac|macos|apple|dml|directml|vulkan)
      ([._-][^/]*)?$ |
      \.(dockerignore|md|j2|in|template)$

- id: cuvet-system
  name: cuvet check
  description: The same, with the cuvet on your PATH; nothing is built.
  language: system
  entry: cuvet check
  require_serial: true
  files: *manifests
  exclude: *others
