name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: Lint, build the book, verify the record and test
        run: bash .ci/run
      - name: Print the book
        run: |
          sudo apt-get update && sudo apt-get install -y fonts-noto-cjk
          .venv/bin/python scripts/make_pdf.py _build/html _build/html/book.pdf
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  # In the repository's settings, set the source of Pages to GitHub Actions.
  deploy:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
