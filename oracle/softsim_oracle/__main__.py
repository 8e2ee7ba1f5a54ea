"""`python -m softsim_oracle` is the `softsim-oracle` command."""

from .cli import main

if __name__ == "__main__":
    raise SystemExit(main())
