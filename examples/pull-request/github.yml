# Copy this to .github/workflows/, and evaluate.sh to ci/.
name: Prompts
on:
  pull_request:
    paths: ["prompts/**", "prompt-bundles/**", "skills/**", "promptgate.yaml"]
permissions:
  contents: read
jobs:
  evaluate:
    # A runner that has promptgate installed, and can reach the server.
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: ci/evaluate.sh "origin/$GITHUB_BASE_REF"
        env:
          PROMPTGATE_URL: ${{ vars.PROMPTGATE_URL }}
          PROMPTGATE_TOKEN: ${{ secrets.PROMPTGATE_PUBLISH_TOKEN }}
