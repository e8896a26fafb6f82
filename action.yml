name: scaleupsim
description: Says on a pull request what its manifests will do to a Kubernetes cluster's nodes and cost, and fails if pods would not run.
branding: {icon: bar-chart-2, color: blue}

inputs:
  cluster:
    description: File or folder that describes the cluster, such as a capture
    required: true
  before:
    description: File or folder of the rendered manifests before the change
    required: true
  after:
    description: File or folder of the rendered manifests after the change
    required: true
  fail-on:
    description: Which failures stop the gate, as for the flag of that name
    default: pending
  args:
    description: Limits and other flags of simulate diff, separated by white space. No shell reads them.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request. The job's summary has the text in any case.
    default: "true"
  key:
    description: Tells apart the comments of several gates on one pull request. Letters, digits, dots and underscores.
    default: default
  token:
    description: Token for the comment. It needs the permission to write to pull requests.
    default: ${{ github.token }}
  author:
    description: Login of the token's owner, whose comment is the one to update
    default: github-actions[bot]

outputs:
  report:
    description: Path of the comment's markdown
    value: ${{ steps.gate.outputs.report }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        digest=$(find go.mod go.sum cmd equivalence fixtures internal orchestrator simulator -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
    # The cache is saved apart, since a gate that fails would otherwise never save it.
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/scaleupsim
        key: scaleupsim-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v5
      with: {go-version: "1.26", cache: false}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: go build -buildvcs=false -o "$RUNNER_TEMP/scaleupsim/simulate" ./cmd/simulate
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/scaleupsim
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: gate
      shell: bash
      run: PATH="$RUNNER_TEMP/scaleupsim:$PATH" bash "$GITHUB_ACTION_PATH/action/gate.sh"
      env:
        CLUSTER: ${{ inputs.cluster }}
        BEFORE: ${{ inputs.before }}
        AFTER: ${{ inputs.after }}
        FAIL_ON: ${{ inputs.fail-on }}
        COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}
        ARGS: ${{ inputs.args }}
        KEY: ${{ inputs.key }}
        AUTHOR: ${{ inputs.author }}
        PULL_REQUEST: ${{ inputs.comment == 'true' && github.event.pull_request.number || '' }}
        GH_TOKEN: ${{ inputs.token }}
