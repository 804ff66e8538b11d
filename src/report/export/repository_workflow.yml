name: Feedback
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  feedback:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - name: Install the compilers
        run: bash .retake-check/setup.sh
      - name: Check your work
        run: bash .retake-check/check.sh
