name: Crashbot
description: Reproduces crash issues, and finds the change that caused or fixed them.
branding: {icon: crosshair, color: red}

inputs:
  token:
    description: Needs contents read and, for issues and commands, issues and pull-requests write.
    default: ${{ github.token }}
  minutes:
    description: After this long it stops and posts what it found. Keep it 20 under the job's time limit.
    default: "340"
  sandbox:
    description: bubblewrap, docker or podman. By default the first that works, which on ubuntu-24.04 is docker.
    default: ""
  cache-gb:
    description: The longest-unused builds go until the cache fits this.
    default: "5"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install Crashbot
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv crashbot
        crashbot/bin/pip install --quiet --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"

    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/crashbot-cache
        key: crashbot-1-${{ runner.arch }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: crashbot-1-${{ runner.arch }}-

    # Not in the workspace, where a checked-out .env would be read. `exec` lets a cancellation's signal through.
    - name: Run Crashbot
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        CRASHBOT_CACHE: ${{ runner.temp }}/crashbot-cache
        CRASHBOT_CACHE_GB: ${{ inputs.cache-gb }}
        CRASHBOT_SANDBOX: ${{ inputs.sandbox }}
        MINUTES: ${{ inputs.minutes }}
      run: exec crashbot/bin/crashbot action --minutes "$MINUTES"

    # Never after an issue or a comment: what a stranger's run leaves behind must not reach the next.
    - if: ${{ !cancelled() && contains(fromJSON('["schedule", "workflow_dispatch", "push"]'), github.event_name) }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/crashbot-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
