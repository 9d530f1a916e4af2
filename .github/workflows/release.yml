name: release

on:
  push:
    tags: ['v*']

permissions:
  contents: write

jobs:
  jar:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - name: Compare the API with the latest release's
        run: |
          if [ -n "$(gh release list --exclude-drafts --limit 1)" ]; then
            gh release download --pattern walguard.jar --dir "$RUNNER_TEMP"
            mvn --batch-mode -Dquick -DskipTests "-Dreleased.jar=$RUNNER_TEMP/walguard.jar" package
          fi
      - run: xvfb-run --auto-servernum --server-args='-screen 0 1280x800x24' mvn --batch-mode -Dslow verify
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes app/target/walguard.jar

  archive:
    needs: jar
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - name: Build the archive, run it, and attach it
        run: |
          archive=$(bin/package)
          tar -xzf "$archive" -C "$RUNNER_TEMP" --strip-components=1
          "$RUNNER_TEMP/bin/walguard" drill
          gh release upload "$GITHUB_REF_NAME" "$archive"
