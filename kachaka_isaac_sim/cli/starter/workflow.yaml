# Set the repository variable KACHAKA_SIM to where pip finds the simulator:
# git+ and the address of your copy of it, then @ and a commit.
name: Test
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install pytest "${KACHAKA_SIM:?set the repository variable KACHAKA_SIM}"
        env:
          KACHAKA_SIM: ${{ vars.KACHAKA_SIM }}
      - run: pytest
      - run: kachaka-sim explore scenario.yaml --runs 50
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: kachaka-*/
