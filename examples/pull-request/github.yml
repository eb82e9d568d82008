# Copy this to .github/workflows/, and evaluate.sh to ci/.
name: Prompts
on:
  pull_request:
    paths: ["prompts/**", "prompt-bundles/**", "skills/**", "promptgate.yaml"]
permissions:
  contents: read
  pull-requests: write
jobs:
  evaluate:
    # A runner that has promptgate installed, and can reach the server.
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: ci/evaluate.sh "origin/$GITHUB_BASE_REF" > summary.md
        env:
          PROMPTGATE_URL: ${{ vars.PROMPTGATE_URL }}
          PROMPTGATE_TOKEN: ${{ secrets.PROMPTGATE_PUBLISH_TOKEN }}
      - if: ${{ !cancelled() }}
        run: test ! -s summary.md || gh pr comment "$NUMBER" --body-file summary.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
