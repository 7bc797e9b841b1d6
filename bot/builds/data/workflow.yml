name: Crashbot
on:
  issues: {types: [opened, edited, reopened, labeled, closed]}
  issue_comment: {types: [created, edited]}
  workflow_dispatch:
    inputs:
      issue: {description: The number of an issue to triage, required: true}
permissions: {contents: read, issues: write, pull-requests: write, checks: write}
jobs:
  triage:
    if: github.event_name != 'issue_comment' || github.event.sender.type != 'Bot'
    concurrency: crashbot-${{ github.event.issue.number || inputs.issue }}
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/crashbot@main
