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
    - name: Install handoff, unless it is there
      id: install
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
      run: |
        if command -v handoff; then exit; fi
        # The action and the program have one version.
        version=$(sed -n 's/^project(handoff VERSION \([0-9.]*\).*/\1/p' "$GITHUB_ACTION_PATH/CMakeLists.txt")
        name=handoff-$version-linux-$(uname -m)
        release=$GITHUB_SERVER_URL/${REPOSITORY:-$GITHUB_REPOSITORY}/releases/download/v$version
        cd "$(mktemp -d "$RUNNER_TEMP/handoff-XXXXXX")"
        for file in "$name.tar.gz" SHA256SUMS; do
          curl --fail --silent --show-error --location --retry 3 --output "$file" "$release/$file" || {
            echo "::error::Cannot get $release/$file. Push the tag v$version to make that release, or install handoff in an earlier step."
            exit 3
          }
        done
        sha256sum --check --ignore-missing SHA256SUMS
        tar -xzf "$name.tar.gz"
        echo "$PWD/$name/bin" >>"$GITHUB_PATH"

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
