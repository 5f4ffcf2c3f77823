"""Lets `python -m jetfall.cli` stand in for `jetfall`."""

from jetfall.cli.main import main

if __name__ == "__main__":
    main()
