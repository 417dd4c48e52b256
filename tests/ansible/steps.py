"""Tasks for the tests' plays."""


def task(name, module, keywords=None, /, **options):
    """A task that runs one of the collection's modules."""
    return {"name": name, f"calicogen.calico.{module}": options, **(keywords or {})}
