name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  # Lint, types and every test. A missing sandbox, browser or extra is a failure here.
  linux:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", packages: newest }
          - { python: "3.13", packages: newest }
          - { python: "3.11", packages: lowest }
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      LABKIT_REQUIRE_ALL: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - name: Install bubblewrap, and allow it as docs/assessing.md says
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap apparmor-profiles
          sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
          sudo apparmor_parser --replace /etc/apparmor.d/bwrap-userns-restrict
      - if: matrix.packages == 'newest'
        run: .ci/run
      - if: matrix.packages == 'lowest'
        run: |
          pip install uv
          uv pip install --system --resolution lowest-direct --editable ".[test,demo,site]" "ipywidgets>=8"
          python -m pytest -n 2 --all

  # As a student would run them. These systems have no sandbox.
  laptops:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          path: Hélène Durand
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python start.py test
        working-directory: Hélène Durand
