name: Crash
description: A segfault, a failed assertion, a sanitizer report or an internal error.
body:
  - type: input
    id: version
    attributes:
      label: Version
      description: The release, or the commit that you built.
    validations:
      required: true
  - type: textarea
    id: repro
    attributes:
      label: Steps to reproduce
      description: The smallest input that crashes and the command that runs it, each in a code block.
    validations:
      required: true
  - type: textarea
    id: trace
    attributes:
      label: Output and backtrace
      render: text
