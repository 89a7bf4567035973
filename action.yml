name: Handoff
description: Checks the places where one agent's code relies on another's.

inputs:
  command:
    description: check or collide.
    default: check
  trust:
    description: >-
      For check, the revision to compare with, under its tests and settings. With auto it is where the pull request
      leaves its base branch, or the base of the merge group. Give '' for none.
    default: auto
  arguments:
    description: More arguments, separated by spaces or line ends. Quotes keep a word together.
    default: ''
  junit:
    description: A file to write the result to, as JUnit XML.
    default: ''
  working-directory:
    description: A folder of the repository that is to be judged.
    default: .

outputs:
  result:
    description: The path of the result as JSON. With no verdict, there is no such file.
    value: ${{ steps.judge.outputs.result }}

runs:
  using: composite
  steps:
    - name: Look for an installed handoff
      id: look
      shell: bash
      run: |
        if command -v handoff; then exit; fi
        cd "$GITHUB_ACTION_PATH"
        key=$(find CMakeLists.txt assets cmake src third_party /etc/os-release -xtype f -print0 |
          sort -z | xargs -0 sha256sum | sha256sum | cut -c -16)
        echo "key=handoff-$RUNNER_ARCH-$key" >>"$GITHUB_OUTPUT"

    # Restored and saved in two steps, so that a job with a red verdict still keeps its build.
    - name: Restore an earlier build
      id: restore
      if: steps.look.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/handoff
        key: ${{ steps.look.outputs.key }}

    - name: Install handoff
      if: steps.look.outputs.key != ''
      shell: bash
      run: |
        if [ ! -x "$RUNNER_TEMP/handoff/bin/handoff" ]; then
          "$GITHUB_ACTION_PATH/scripts/install" --prefix "$RUNNER_TEMP/handoff" --with-libraries
        fi
        echo "$RUNNER_TEMP/handoff/bin" >>"$GITHUB_PATH"

    - name: Keep the build
      if: steps.look.outputs.key != '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/handoff
        key: ${{ steps.look.outputs.key }}

    # Only on GitHub's own machines, which are thrown away after the job.
    - name: Allow the sandbox
      if: runner.environment == 'github-hosted'
      shell: bash
      continue-on-error: true
      run: |
        command -v bwrap || { sudo apt-get update -qq && sudo apt-get install -qq bubblewrap; }
        sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0

    - name: Judge
      id: judge
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_TRUST: ${{ inputs.trust }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_JUNIT: ${{ inputs.junit }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      run: |
        # xargs splits and unquotes as a shell would, but runs nothing.
        xargs --no-run-if-empty printf '%s\0' <<<"$INPUT_ARGUMENTS" >"$RUNNER_TEMP/handoff-words"
        mapfile -d '' words <"$RUNNER_TEMP/handoff-words"
        [[ $INPUT_COMMAND == check ]] || INPUT_TRUST=
        if [[ $INPUT_TRUST == auto && $GITHUB_BASE_REF ]]; then
          # Not the event's base.sha, which may be older than the merge that is checked out.
          INPUT_TRUST=$(git merge-base HEAD "origin/$GITHUB_BASE_REF") || {
            echo "::error::Handoff needs the base branch. Check out with fetch-depth: 0."
            exit 3
          }
        elif [[ $INPUT_TRUST == auto ]]; then
          INPUT_TRUST=$QUEUE_BASE
        fi
        if [[ $INPUT_TRUST ]]; then words+=(--trust "$INPUT_TRUST"); fi
        if [[ $INPUT_JUNIT ]]; then words+=(--also "junit=$INPUT_JUNIT"); fi
        result=$(mktemp --dry-run "$RUNNER_TEMP/handoff-XXXXXX.json")
        echo "result=$result" >>"$GITHUB_OUTPUT"
        handoff "$INPUT_COMMAND" --format github --also "json=$result" \
          --also "markdown=$GITHUB_STEP_SUMMARY" "${words[@]}"
