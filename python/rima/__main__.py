"""`python -m rima`."""

from rima.cli import main

if __name__ == "__main__":
    main()
