"""`python -m dbnetpp_plugin` is the `dbnetpp` command."""

from .cli import main

if __name__ == '__main__':
    main()
