"""The released names of the Puppet module, the Ansible collection, the gem and the wheel."""

import inspect
import json
import re
import shutil
from pathlib import Path

from support.ansible import Controller
from support.puppet import Node, install_module
from support.released import assert_all_kept, broken
from support.ruby import InstalledGem

COLLECTION = "calicogen.calico"


def enumerated(thing, type_text):
    """A fact for each word of the `Enum`s in a Puppet type."""
    for words in re.findall(r"Enum\[(.*?)\]", type_text, re.DOTALL):
        yield from (f"{thing} takes {word}" for word in re.findall(r"[\w-]+", words))


def puppet_facts(reference):
    def tags(item, name):
        return [tag for tag in item["docstring"].get("tags", []) if tag["tag_name"] == name]

    def public(section):
        items = reference[section]
        return [each for each in items if "private" not in [t["text"] for t in tags(each, "api")]]

    for item in public("puppet_classes") + public("defined_types"):
        yield (thing := f"class {item['name']}")
        for tag in tags(item, "param"):
            yield (parameter := f"{thing}: {tag['name']}")
            yield from enumerated(parameter, tag["types"][0])
            default = item.get("defaults", {}).get(tag["name"])
            yield f"{parameter} = {default}" if default else f"{thing} requires {tag['name']}"
    for item in public("resource_types"):
        yield (thing := f"type {item['name']}")
        for each in item.get("properties", []) + item["parameters"]:
            yield (parameter := f"{thing}: {each['name']}")
            yield from (f"{parameter} takes {value}" for value in each.get("values", []))
            if "default" in each:
                yield f"{parameter} = {each['default']}"
    for item in public("puppet_functions"):
        yield (thing := f"function {item['name']}")
        for number, tag in enumerate(tags(item["signatures"][0], "param"), 1):
            yield (argument := f"{thing}: argument {number}")
            yield from enumerated(argument, tag["types"][0])
            if not tag["types"][0].startswith("Optional"):
                yield f"{thing} requires argument {number}"
    for item in public("data_type_aliases"):
        yield (thing := f"alias {item['name']}")
        yield from enumerated(thing, item["alias_of"])
        yield from (f"{thing}: {key}" for key in re.findall(r"(\w+)'?\]? +=>", item["alias_of"]))


def test_the_puppet_module_keeps_its_names(dist, tmp_path):
    modules = install_module(dist.puppet_module, tmp_path)
    node = Node(tmp_path / "node", modules)
    generate = ("strings", "generate", "--format", "json", "--out", tmp_path / "reference.json")
    node.run("puppet", *generate, "--confdir", node.confdir, cwd=modules / "calicogen")
    assert_all_kept(
        "puppet.txt", puppet_facts(json.loads((tmp_path / "reference.json").read_text()))
    )


def ansible_facts(thing, options, returned):
    yield thing
    for name, option in (options or {}).items():
        for spelling in (name, *option.get("aliases", [])):
            yield f"{thing}: {spelling}"
            yield from (f"{thing}: {spelling} takes {each}" for each in option.get("choices", []))
            if option.get("default") is not None:
                yield f"{thing}: {spelling} = {json.dumps(option['default'])}"
        if option.get("required"):
            yield f"{thing} requires {name}"
    for name, value in (returned or {}).items():
        yield f"{thing} returns {name} as {value['type']}"


def test_the_ansible_collection_keeps_its_names(dist, tmp_path):
    """The modules take their options from their documentation, and roles from their specs."""
    controller = Controller(dist, tmp_path)

    def documented(kind):
        def ask(*arguments):
            said = controller.run("ansible-doc", "--json", "--type", kind, *arguments)
            return json.JSONDecoder().raw_decode(said)[0]

        return ask(*ask("--list", COLLECTION)).items()

    facts = []
    for kind in ("module", "filter"):
        for name, page in documented(kind):
            if not page["doc"]["short_description"].endswith("(internal)"):
                facts += ansible_facts(f"{kind} {name}", page["doc"].get("options"), page["return"])
    for name, page in documented("role"):
        facts += ansible_facts(f"role {name}", page["entry_points"]["main"]["options"], None)
    assert_all_kept("ansible.txt", facts)


def test_the_gem_keeps_its_names(dist, tmp_path):
    script = shutil.copy(Path(__file__).with_name("ruby_facts.rb"), tmp_path)
    said = InstalledGem(dist.gem, tmp_path).run("ruby", script).stdout
    assert_all_kept("ruby.txt", said.splitlines())


def python_facts(name, value):
    yield name
    if inspect.isclass(value) and value.__module__.startswith("calicogen"):
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-1])
        ours = [each for each in value.__mro__ if each.__module__.startswith("calicogen")]
        members = {key for each in ours for key in (*vars(each), *inspect.get_annotations(each))}
        yield from (f"{name}.{member}" for member in members if not member.startswith("_"))
        value = value.__init__
    if not inspect.isfunction(value):
        return
    for position, each in enumerate(inspect.signature(value).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name}: any {each.kind.description}"
            continue
        if each.kind != each.KEYWORD_ONLY:
            yield f"{name}: argument {position}"
        if each.kind != each.POSITIONAL_ONLY:
            yield f"{name}: {each.name}"
        if each.default is each.empty:
            yield f"{name} requires {position if each.kind == each.POSITIONAL_ONLY else each.name}"


def test_the_wheel_keeps_its_names(python_package):
    names = python_package.__all__
    facts = (fact for name in names for fact in python_facts(name, getattr(python_package, name)))
    assert_all_kept("python.txt", facts)


def test_a_lost_name_and_a_new_requirement_are_breaks():
    released = {"f", "f: a", "f: b", "f requires a"}
    assert broken(released, {"f", "f: a", "f: b", "f: c", "g", "g requires x"}) == []
    assert broken(released, {"f", "f: a", "f requires c"}) == ["gone: f: b", "new: f requires c"]
