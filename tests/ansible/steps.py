"""What the tests that reach a cluster share."""

OPERATOR = "operator.tigera.io/v1"
STORED = "crd.projectcalico.org/v1"
V3 = "projectcalico.org/v3"


def task(name, module, keywords=None, /, **options):
    """A task that runs one of the collection's modules."""
    return {"name": name, f"calicogen.calico.{module}": options, **(keywords or {})}


def role(**variables):
    """The tasks of a play that runs the role `install`, whose variables are given without prefix."""
    prefixed = {f"calicogen_{name}": value for name, value in variables.items()}
    return [{"import_role": {"name": "calicogen.calico.install"}, "vars": prefixed}]
