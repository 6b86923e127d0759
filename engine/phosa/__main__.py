"""`python -m phosa` is the `phosa` command."""

from phosa.cli import main

if __name__ == "__main__":
    main()
