- id: assay
  name: assay check
  description: Check data and configuration files. It needs `assay` on the PATH.
  language: system
  # With --exclude, a file that no plugin judges passes, as it does in a folder.
  entry: assay check --quiet --exclude .git
  args: [--]
  require_serial: true
