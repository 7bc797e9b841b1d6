name: Crashbot
description: Reproduces crash issues, and finds the change that caused or fixed them.
branding: {icon: crosshair, color: red}

inputs:
  token:
    description: Needs contents read and, for issues and commands, issues and pull-requests write.
    default: ${{ github.token }}
  issue:
    description: With workflow_dispatch, the number of an issue to triage. Without it, that event warms the cache.
    default: ${{ github.event.inputs.issue }}
  minutes:
    description: After this long it stops and posts what it found. Keep it 20 under the job's time limit.
    default: "340"
  sandbox:
    description: bubblewrap, docker or podman. By default the first that works, which on ubuntu-24.04 is docker.
    default: ""
  cache-gb:
    description: The longest-unused builds go until the cache fits this.
    default: "3"

outputs:
  verdict:
    description: reproduced, different-crash, not-reproduced, could-not-run or needs-info. Empty if there is none.
    value: ${{ steps.crashbot.outputs.verdict }}
  fixed:
    description: true if a later revision is shown to fix the crash.
    value: ${{ steps.crashbot.outputs.fixed }}
  labels:
    description: The labels that the findings earn, as a JSON list.
    value: ${{ steps.crashbot.outputs.labels }}

runs:
  using: composite
  steps:
    # A person's comment concerns us if it may hold a command, or may add to an open issue's report.
    - id: concerns
      if: >-
        github.event_name != 'issue_comment' || github.event.sender.type != 'Bot' && (
          contains(github.event.comment.body, '/crashbot') || contains(github.event.comment.body, '/repro') ||
          contains(github.event.comment.body, '/bisect') || contains(github.event.comment.body, '/reduce') ||
          contains(github.event.comment.body, '/verify') || contains(github.event.comment.body, '/related') ||
          contains(github.event.comment.body, '/triage') || contains(github.event.comment.body, '/duplicate') ||
          contains(github.event.comment.body, '/not-a-crash') || contains(github.event.comment.body, '/cancel') ||
          !github.event.issue.pull_request && github.event.issue.state == 'open' && (
            github.event.sender.login == github.event.issue.user.login ||
            contains(github.event.comment.body, '```') || contains(github.event.comment.body, 'https://')))
      shell: bash
      run: "true"

    - id: python
      if: steps.concerns.outcome == 'success'
      uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
      with:
        python-version: "3.11"
        update-environment: false

    # On a self-hosted runner, that Python finds its libpython only through LD_LIBRARY_PATH.
    - name: Install Crashbot
      if: steps.concerns.outcome == 'success'
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -m venv --clear crashbot
        crashbot/bin/pip install --quiet --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"

    - if: steps.concerns.outcome == 'success'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/crashbot-cache
        key: crashbot-1-${{ runner.arch }}-newest
        restore-keys: crashbot-1-${{ runner.arch }}-

    # Not in the workspace, where a checked-out .env would be read. `exec` lets a cancellation's signal through.
    - id: crashbot
      name: Run Crashbot
      if: steps.concerns.outcome == 'success'
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        CRASHBOT_ISSUE: ${{ inputs.issue }}
        CRASHBOT_CACHE: ${{ runner.temp }}/crashbot-cache
        CRASHBOT_CACHE_GB: ${{ inputs.cache-gb }}
        CRASHBOT_LOGS: ${{ runner.temp }}/crashbot-logs
        CRASHBOT_SANDBOX: ${{ inputs.sandbox }}
        MINUTES: ${{ inputs.minutes }}
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        exec crashbot/bin/crashbot action --minutes "$MINUTES"

    # Enterprise Server does not have this action's API.
    - if: ${{ !cancelled() && steps.concerns.outcome == 'success' && github.server_url == 'https://github.com' }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: crashbot-logs-${{ github.run_attempt }}
        path: ${{ runner.temp }}/crashbot-logs
        if-no-files-found: ignore
        retention-days: 14

    # Only a run that read no issue gives a key: what a stranger's repro leaves behind must not reach the next run.
    - if: >-
        ${{ !cancelled() && steps.crashbot.outputs.cache-key != '' && inputs.issue == '' &&
        contains(fromJSON('["schedule", "workflow_dispatch", "push"]'), github.event_name) }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/crashbot-cache
        key: ${{ steps.crashbot.outputs.cache-key }}
