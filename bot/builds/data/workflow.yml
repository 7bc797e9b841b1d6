name: Crashbot
on:
  issues: {types: [opened, edited, reopened, labeled, closed]}
  issue_comment: {types: [created, edited]}
permissions: {contents: read, issues: write, pull-requests: write}
concurrency: crashbot-${{ github.event.issue.number }}
jobs:
  triage:
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/crashbot@main
