name: Secondary motion
on: [push, pull_request]
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install git and make
        run: apt-get update && apt-get install -y git make ca-certificates

      - uses: actions/checkout@v4
        with:
          submodules: true

      - name: Build softsim
        run: |
          make -C softsim
          echo "$PWD/softsim/.venv/bin" >> "$GITHUB_PATH"

      - name: The oracle agrees with the run
        run: |
          softsim run motion/scene.json --trace motion/take.bsor -o run.h5
          softsim-oracle verify motion/approved.h5 run.h5 --junit oracle.xml

      - name: The motion is as approved
        run: softsim diff motion/approved.h5 run.h5

      - name: The springs are within their limits
        run: softsim check motion/scene.json --trace motion/take.bsor --junit limits.xml

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: secondary-motion
          path: |
            *.xml
            run.h5
