name: Follow the vendor's spec

on:
  schedule:
    - cron: "17 5 * * 1-5"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: follow-spec

env:
  SPEC: api/openapi.yaml
  INTENTS: api/intents.toml
  CRATE: server
  BRANCH: follow-spec

jobs:
  regenerate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5

      - name: Download the spec
        id: download
        env:
          SPEC_URL: ${{ vars.SPEC_URL }}
        run: |
          cp "$SPEC" "$RUNNER_TEMP/old-spec"
          curl --fail --silent --show-error --location --retry 3 --output "$SPEC" "$SPEC_URL"
          git diff --quiet -- "$SPEC" || echo "changed=true" >> "$GITHUB_OUTPUT"

      - name: Install mcpgen
        if: steps.download.outputs.changed
        env:
          REPOSITORY: ${{ vars.MCPGEN_REPOSITORY }}
          REVISION: ${{ vars.MCPGEN_REVISION }}
        run: cargo install --locked --git "$REPOSITORY" --rev "$REVISION" mcpgen

      - name: Compare the specs
        id: diff
        if: steps.download.outputs.changed
        continue-on-error: true
        run: mcpgen diff "$RUNNER_TEMP/old-spec" "$SPEC" --intents "$INTENTS" --markdown > "$RUNNER_TEMP/report.md"

      - name: Regenerate and test
        id: build
        if: steps.diff.outcome == 'success'
        continue-on-error: true
        run: |
          mcpgen build "$SPEC" --intents "$INTENTS" --out "$CRATE"
          cargo test --manifest-path "$CRATE/Cargo.toml"

      - name: Open or update the pull request
        if: steps.download.outputs.changed
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cat "$RUNNER_TEMP/report.md" >> "$GITHUB_STEP_SUMMARY"
          # A pull request's body holds at most 65,536 characters.
          head --bytes 60000 "$RUNNER_TEMP/report.md" > "$RUNNER_TEMP/body.md"
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git switch --create "$BRANCH"
          git add -- "$SPEC" "$CRATE"
          git commit --message "Follow the vendor's spec"
          git push --force origin "$BRANCH"
          if [ -n "$(gh pr list --head "$BRANCH" --json number --jq '.[].number')" ]; then
            gh pr edit "$BRANCH" --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr create --head "$BRANCH" --title "Follow the vendor's spec" --body-file "$RUNNER_TEMP/body.md"
          fi

      - name: Fail if a person is needed
        if: steps.download.outputs.changed && steps.build.outcome != 'success'
        run: |
          echo "::error::The new spec breaks the intents, the contract or a test. See the pull request."
          exit 1
