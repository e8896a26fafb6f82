# Tries action.yml on the manual's example, whose change must fail the gate.
name: action
on:
  pull_request:
    paths: [action.yml, action/**]
permissions:
  contents: read
jobs:
  example:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - id: gate
        uses: ./
        continue-on-error: true
        with:
          cluster: docs/what-if/cluster.yaml
          before: docs/what-if/cluster.yaml
          after: docs/what-if/new-image.yaml
          comment: "false"
      - run: grep '^..Fails' "$REPORT"
        env:
          REPORT: ${{ steps.gate.outputs.report }}
