name: Crashbot's cache
on:
  schedule: [{cron: "17 0 * * *"}] # early in the UTC day, whose issues share this build
  workflow_dispatch:
permissions: {contents: read, actions: write} # to delete the entry that it replaces
concurrency: crashbot-cache
jobs:
  warm:
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/crashbot@main
