"""Compares `aaep validate` with the AAEP project's schemas, on its fixtures and examples and on mutations.

usage: schemas.py KIT FOLDER, where FOLDER holds the project's schemas/ and fixtures/.
"""

import copy
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

Message = dict[str, Any]
Place = tuple[str | int, ...]

CONTEXT = "https://aaep-protocol.org/context/v1"
TYPE_URI = "https://aaep-protocol.org/types/"
CRITICAL = ("session.errored", "awaiting.confirmation", "awaiting.clarification", "handoff.requested")
ANY_FIELD: list[Any] = [None, True, 0, -1, 1.5, "", "two words", "word", [], ["word"], {}, {"key": 1}]

# Where the prose is stricter than the original schemas, and the prose wins (section 4.7).
STRICTER = {
    "L1-ENV-004": "a type that is neither prefixed nor a URI (3.2.2)",
    "L1-ENV-005": "an unknown type in the aaep namespace (3.2.2)",
    "L1-ENV-006": "an extension type with a core-only context (3.9)",
    "L1-ENV-014": "a fraction of other than 3 or 6 digits (3.2.5)",
    "L1-ENV-027": "extensions with a core-only context (3.11.4)",
    "L1-ENV-030": "a reserved field name (3.5)",
}


class Originals:
    def __init__(self, folder: Path) -> None:
        documents = {path.name: json.loads(path.read_text()) for path in folder.rglob("*.schema.json")}
        self.schemas: dict[str, Any] = {
            name.removesuffix(".schema.json"): doc for name, doc in documents.items()
        }
        resources = [(doc["$id"], Resource.from_contents(doc)) for doc in documents.values()]
        registry: Registry[Any] = Registry().with_resources(resources).crawl()
        formats = Draft202012Validator.FORMAT_CHECKER
        self.validators = {
            name: Draft202012Validator(doc, registry=registry, format_checker=formats)
            for name, doc in self.schemas.items()
        }

    def name_for(self, message: Message) -> str:
        name = str(message.get("type")).removeprefix("aaep:").removeprefix(TYPE_URI)
        return name if name in self.schemas else "envelope"

    def accept(self, message: Message) -> bool:
        return bool(self.validators[self.name_for(message)].is_valid(message))


def edge_values(rule: Any) -> Iterator[Any]:
    """Values on each side of every bound that a schema sets."""
    yield from rule.get("enum", [])
    yield from rule.get("examples", [])[:1]
    for step in (0, 1):
        if "maxLength" in rule:
            yield "a" * (rule["maxLength"] + step)
        if "maximum" in rule:
            yield rule["maximum"] + step
        if "minimum" in rule:
            yield rule["minimum"] - step
        if "maxItems" in rule:
            yield [f"x-{n}" for n in range(rule["maxItems"] + step)]
    if isinstance(rule.get("items"), dict):
        for item in edge_values(rule["items"]):
            yield from ([item], [item, item])
    for branch in rule.get("oneOf", []):
        yield from edge_values(branch)


def declared(rule: Any, root: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    for name, inner in rule.get("properties", {}).items():
        if inner.get("$ref", "").startswith("#/$defs/"):
            inner = root["$defs"][inner["$ref"].rsplit("/", 1)[1]]
        yield (*place, name), inner
        yield from declared(inner, root, (*place, name))


def present(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, child in children:
        yield (*place, key), child
        yield from present(child, (*place, key))


def changed(message: Message, place: Place, value: Any, *, remove: bool = False) -> Message:
    result = copy.deepcopy(message)
    parent: Any = result
    for key in place[:-1]:
        parent = parent.setdefault(key, {}) if isinstance(parent, dict) else parent[key]
    if remove:
        del parent[place[-1]]
    else:
        parent[place[-1]] = value
    return result


def mutations(seed: Message, originals: Originals, *, envelope_too: bool) -> Iterator[Message]:
    envelope = originals.schemas["envelope"]
    own = originals.schemas[originals.name_for(seed)]
    for place, value in present(seed):
        yield changed(seed, place, None, remove=True)
        if isinstance(value, str) and (envelope_too or place[0] not in envelope["properties"]):
            yield from (
                changed(seed, place, text)
                for text in (value + "!", value[1:], value.upper(), value + "0" * 64)
            )
        if isinstance(value, dict):
            yield changed(seed, (*place, "surplus"), 1)
        if len(place) > 1 and isinstance(place[-2], int):
            yield from (changed(seed, place, other) for other in ANY_FIELD)
    for schema in [own, envelope] if envelope_too and "@context" in seed else [own]:
        for place, rule in declared(schema, schema):
            yield from (changed(seed, place, value) for value in [*ANY_FIELD, *edge_values(rule)])
    for name in ("surplus", "aaep_surplus", "@id"):
        yield changed(seed, (name,), 1)
    if "@context" in seed:
        for time in ("11Z", "11.3Z", "11.342000Z", "11.342000000Z", "11.342+01:00", "11.342", "61.000Z"):
            yield changed(seed, ("timestamp",), f"2026-05-24T14:22:{time}")
        for kind in ("aaep:agent.unheard.of", "ext:thing", str(seed.get("type")).replace("aaep:", TYPE_URI)):
            yield changed(seed, ("type",), kind)
        yield changed(changed(seed, ("@context",), CONTEXT), ("extensions",), {"ext": {}})
    for risk in ("low", "medium", "high") if "default_decision" in seed else ():
        for mark in ({"irreversible": True}, {"irreversible": False, "reversibility": "irreversible"}):
            yield {**seed, **mark, "risk_level": risk, "default_decision": "accept"}


def errors_of(kit: str, messages: list[Message]) -> list[set[str]]:
    """The rules that each message breaks with an error."""
    found: list[set[str]] = [set() for _ in messages]
    # The kit lists only so many breaches of one rule in one input.
    for start in range(0, len(messages), 900):
        text = "".join(json.dumps(message) + "\n" for message in messages[start : start + 900])
        command = [kit, "aaep", "validate", "--each", "--json", "-"]
        run = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        if run.returncode > 1:
            sys.exit(run.stderr)
        for problem in json.loads(run.stdout)["problems"]:
            if problem["severity"] == "error":
                found[start + problem["line"] - 1].add(problem["rule"])
    return found


def explanation(message: Message, ours: set[str], originals: Originals) -> str | None:
    """Why the kit may disagree with the original schemas about a message."""
    kind = str(message.get("type"))
    if not ours:
        compact = {**message, "type": kind.replace(TYPE_URI, "aaep:")}
        return "a core type written as a URI (3.2.2)" if originals.accept(compact) else None
    if ours <= STRICTER.keys():
        return STRICTER[min(ours)]
    if len(ours) == 1 and kind.endswith(CRITICAL) and "urgency" not in message:
        return "no urgency on a type that must be critical (chapter 4)"
    if ours == {"L2-CONF-003"} and message.get("reversibility") == "irreversible":
        return "a default of accept where reversibility says irreversible (6.4.1)"
    return None


def main(kit: str, folder: Path) -> int:
    originals = Originals(folder / "schemas")
    fixtures = [json.loads(path.read_text()) for path in sorted((folder / "fixtures").rglob("*.json"))]
    examples = [
        example for _, schema in sorted(originals.schemas.items()) for example in schema.get("examples", [])
    ]
    seeds = {originals.name_for(seed): seed for seed in reversed(examples) if originals.accept(seed)}
    if missing := originals.schemas.keys() - seeds.keys() - {"envelope"}:
        sys.exit(f"no example to mutate for {sorted(missing)}")
    messages = fixtures + examples
    for seed in fixtures:
        messages.extend(mutations(seed, originals, envelope_too=True))
    for seed in seeds.values():
        messages.extend(mutations(seed, originals, envelope_too=False))

    tally: Counter[str] = Counter()
    for message, ours in zip(messages, errors_of(kit, messages), strict=True):
        if originals.accept(message) == (not ours):
            tally["both refuse" if ours else "both accept"] += 1
        elif why := explanation(message, ours, originals):
            tally[f"the prose overrules the original: {why}"] += 1
        else:
            tally["UNEXPLAINED"] += 1
            print(
                f"the kit finds {sorted(ours) or 'nothing'}, unlike the original: {json.dumps(message)[:900]}"
            )
    print(f"aaep: schemas compared on {len(fixtures)} fixtures and {len(messages)} messages in all")
    for outcome, count in sorted(tally.items()):
        print(f"  {count:6} {outcome}")
    return int(tally["UNEXPLAINED"] > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
