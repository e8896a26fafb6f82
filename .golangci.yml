version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, revive, testifylint, unconvert, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [cancelled, labelled]
    revive:
      rules:
        - name: context-as-argument
        - name: error-strings
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unused-parameter
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/scaleupsim/scaleupsim]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
