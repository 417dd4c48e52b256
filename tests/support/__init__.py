"""What the suites share. The fixtures built on it are in tests/conftest.py."""
