"""Seeded mutations of valid manifests, steered by the CRDs' schemas."""

import json
import random
import re
from pathlib import Path

from support.cases import documents

HERE = Path(__file__).parent
(SEEDS,) = documents((HERE / "seeds.yaml").read_bytes())
(VALUES,) = documents((HERE / "values.yaml").read_bytes())
KINDS = sorted({seed["kind"] for seed in SEEDS})
OPERATOR_KINDS = {"Installation", "APIServer", "Goldmane", "Whisker", "GatewayAPI", "ImageSet"}
WRONG_TYPES = [None, None, True, 7, 0.5, "7", "", [], ["a"], [None], {}, {"a": "b"}]


def crds_of(upstream, release):
    """The CRD of each kind: the native one where the release has it, else that of the storage."""
    found = {}
    for name in ("operator-crds.yaml", "v3_projectcalico_org.yaml"):
        path = upstream / f"calico-{release}" / name
        for crd in documents(path.read_bytes()) if path.exists() else []:
            if crd["kind"] == "CustomResourceDefinition" and crd["spec"]["names"]["kind"] in KINDS:
                found[crd["spec"]["names"]["kind"]] = crd
    return found


def schema_of(crd):
    return crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]


def manifest_of(seed):
    """A fresh manifest from an entry of seeds.yaml."""
    is_operator_kind = seed["kind"] in OPERATOR_KINDS
    return {
        "apiVersion": "operator.tigera.io/v1" if is_operator_kind else "projectcalico.org/v3",
        "kind": seed["kind"],
        "metadata": {"name": seed["name"]},
        "spec": json.loads(json.dumps(seed["spec"])),
    }


def containers(value, schema, name):
    """Each map and list within a value that the schema describes, with its schema and name."""
    if isinstance(value, dict) and schema.get("type") == "object":
        yield value, schema, name
        for key, inner in value.items():
            yield from containers(inner, schema.get("properties", {}).get(key, {}), key)
    elif isinstance(value, list) and schema.get("type") == "array":
        yield value, schema, name
        for item in value:
            yield from containers(item, schema["items"], name)


class Mutator:
    """An endless, repeatable supply of manifests that are one to three edits from a valid one."""

    def __init__(self, crds, seed):
        self.schemas = {kind: schema_of(crd) for kind, crd in crds.items()}
        self.seeds = [each for each in SEEDS if each["kind"] in crds]
        self.random = random.Random(seed)

    def manifests(self, count):
        return [self.mutated(self.seeds[index % len(self.seeds)]) for index in range(count)]

    def mutated(self, seed):
        manifest = manifest_of(seed)
        for _ in range(self.random.choice([1, 1, 2, 3])):
            if self.chance(0.1):
                self.edit_top(manifest)
            else:
                self.edit_spec(manifest)
        return json.loads(json.dumps(manifest))

    def chance(self, probability):
        return self.random.random() < probability

    def edit_top(self, manifest):
        metadata = manifest["metadata"]
        match self.random.randrange(9):
            case 0 | 1 | 2:
                metadata["name"] = self.random.choice([*VALUES["names"], "a" * 64, "a" * 254])
            case 3 | 4:
                field = self.random.choice(["labels", "annotations", "label"])
                value = self.random.choice([self.text({}, ""), "a" * 64, None, True])
                metadata[field] = {self.random.choice(VALUES["keys"]): value}
            case 5:
                manifest.pop("spec", None)
            case 6:
                field = self.random.choice(list(VALUES["metadata"]))
                metadata[field] = self.random.choice(VALUES["metadata"][field])
            case _:
                manifest[self.random.choice(["spec", "extra"])] = self.wrong_type()

    def edit_spec(self, manifest):
        schema = self.schemas[manifest["kind"]]["properties"]["spec"]
        if places := list(containers(manifest.get("spec"), schema, "spec")):
            value, schema, name = self.random.choice(places)
            if isinstance(value, dict):
                self.edit_map(value, schema)
            else:
                self.edit_list(value, schema, name)

    def edit_map(self, value, schema):
        properties = schema.get("properties", {})
        written = self.random.choice(list(value)) if value else None
        roll = self.random.random()
        if roll < 0.03:
            value[self.random.choice(["extra", (written or "a").upper()])] = self.wrong_type()
        elif roll < 0.15 and value:
            del value[written]
        elif properties:
            key = written if written in properties and roll < 0.4 else None
            key = key or self.random.choice(list(properties))
            value[key] = self.value(properties[key], key)
        else:
            value.update(self.map(schema, depth=0))

    def edit_list(self, value, schema, name):
        match self.random.randrange(6):
            case 0:
                value.extend(json.loads(json.dumps(value[:1])))
            case 1:
                value.clear()
            case _:
                value.append(self.value(schema["items"], name))

    def value(self, schema, name, depth=0):
        """Mostly a value of the right type, often at or just past a limit."""
        if self.chance(0.05):
            wrong = self.wrong_type()
            # The server's type check lets a list pass for a text that has a format. Calico's decoder does not.
            is_let_through = (
                isinstance(wrong, list) and "format" in schema and schema["type"] == "string"
            )
            return None if is_let_through else wrong
        enums = [each["enum"] for each in [schema, *schema.get("allOf", [])] if "enum" in each]
        if enums and self.chance(0.85):
            return self.random.choice(enums[0])
        kind = schema.get("type")
        if schema.get("x-kubernetes-int-or-string"):
            kind = self.random.choice(["integer", "string"])
        match kind:
            case "object":
                return self.map(schema, depth)
            case "array":
                return self.list(schema, name, depth)
            case "boolean":
                return self.chance(0.6)
            case "integer" | "number":
                return self.number(schema, name)
            case _:
                return self.text(schema, name)

    def map(self, schema, depth):
        if isinstance(values := schema.get("additionalProperties"), dict):
            key = self.random.choice(VALUES["keys"])
            return {key: self.value(values, key, depth + 1)}
        properties = schema.get("properties", {})
        count = min(len(properties), self.random.choice([0, 1, 1, 2, 2] if depth < 6 else [0]))
        keys = [*schema.get("required", []), *self.random.sample(list(properties), count)]
        return {key: self.value(properties[key], key, depth + 1) for key in keys}

    def list(self, schema, name, depth):
        count = self.random.choice([0, 1, 1, 1, 2])
        if schema.get("maxItems", 100) < 100 and self.chance(0.1):
            item = self.value(schema["items"], name, depth + 1)
            return [item] * (schema["maxItems"] + self.random.randrange(2))
        return [self.value(schema["items"], name, depth + 1) for _ in range(count)]

    def number(self, schema, name):
        bounds = [schema[key] for key in ("minimum", "maximum") if key in schema]
        if bounds and self.chance(0.5):
            return self.random.choice(bounds) + self.random.choice([-1, 0, 0, 1])
        return self.by_name("numbers", name)

    def text(self, schema, name):
        if "maxLength" in schema and self.chance(0.05):
            return self.random.choice("aé") * (schema["maxLength"] + self.random.randrange(2))
        return "" if self.chance(0.08) else self.by_name("texts", name)

    def by_name(self, table, name):
        values = next(each for pattern, each in VALUES[table].items() if re.search(pattern, name))
        return self.random.choice(values)

    def wrong_type(self):
        return json.loads(json.dumps(self.random.choice(WRONG_TYPES)))
