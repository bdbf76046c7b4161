"""Holds the canonical form to Python's `json`, on seeded values in random spellings.

usage: differential.py PROGRAM [SEED [ACTIONS]]
"""

import hashlib
import json
import math
import random
import struct
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

from agent_tck_aap import hash_payload

POINTS = [
    range(0x20),
    range(0x20, 0x7F),
    [0x22, 0x2F, 0x5C, 0x7F, 0x85, 0x2028, 0xD7FF, 0xE000, 0xFEFF, 0xFFFF, 0x10000, 0x10FFFF],
    range(0x80, 0xD800),
    range(0xD800, 0xE000),
    range(0xE000, 0x10000),
    range(0x10000, 0x110000),
]


class Speller(random.Random):
    """Makes JSON text, not values, so that reading is compared as well as writing."""

    def digits(self, most: int) -> str:
        return "".join(self.choices("0123456789", k=self.randint(1, most)))

    def number(self) -> str:
        sign = self.choice(["", "-"])
        match self.randrange(5):
            case 0:
                return sign + str(int(self.digits(self.choice([1, 20, 400]))))
            case 1:
                [value] = struct.unpack("d", self.randbytes(8))
                spelled = self.choice([repr(value), f"{value:.17e}", f"{value:.40E}"])
                return spelled if math.isfinite(value) else "-0.0"
            case 2:  # Short binary fractions, whose last decimal digit can be a tie.
                return f"{sign}{math.ldexp(self.randrange(1, 4096), self.randint(-70, 70)):.60e}"
            case 3:  # Around the switches between plain and exponent notation.
                return f"{sign}{self.digits(1)}.{self.digits(18)}e{self.randint(-8, 18):+03}"
            case _:  # Overflow and underflow too.
                return f"{sign}{int(self.digits(30))}{self.choice('eE')}{self.randint(-380, 330)}"

    def character(self) -> str:
        text = chr(self.choice(self.choice(POINTS)))
        units = text.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        spellings = ["".join("\\u" + self.choice([unit, unit.upper()]) for unit in units)]
        if text == "/":
            spellings.append("\\/")
        if not 0xD800 <= ord(text) < 0xE000:
            spellings.append(json.dumps(text, ensure_ascii=False)[1:-1])
        return self.choice(spellings)

    def string(self) -> str:
        parts = [self.character() for _ in range(self.randrange(5))]
        parts.insert(self.randint(0, len(parts)), "plain text " * self.randrange(3))
        return '"' + "".join(parts) + '"'

    def spaced(self, text: str) -> str:
        before, after = self.choices(["", "", "", " ", "\t", " \r "], k=2)
        return before + text + after

    def value(self, depth: int = 0) -> str:
        match self.randrange(6 if depth < 4 else 4):
            case 0:
                return self.choice(["null", "true", "false"])
            case 1:
                return self.string()
            case 2 | 3:
                return self.number()
            case 4:
                items = [self.spaced(self.value(depth + 1)) for _ in range(self.randrange(6))]
                return "[" + self.spaced(",".join(items)) + "]"
            case _:
                keys = {json.loads(key): key for key in (self.string() for _ in range(6))}
                chosen = list(keys.values())[: self.randrange(7)]
                return self.members([(key, self.value(depth + 1)) for key in chosen])

    def members(self, pairs: list[tuple[str, str]]) -> str:
        self.shuffle(pairs)
        spelled = (self.spaced(key) + ":" + self.spaced(value) for key, value in pairs)
        return "{" + self.spaced(",".join(spelled)) + "}"

    def id(self) -> str:
        return str(uuid.UUID(bytes=self.randbytes(16), version=4))


def edges() -> Iterator[str]:
    """The zeros, every power of two and of ten with its neighbours, and every UTF-16 unit."""
    yield from ["0", "-0", "0.0", "-0.0", "0e0", "-0E-0", "-1e-999"]
    powers = [math.ldexp(1, n) for n in range(-1074, 1024)]
    for power in powers + [float(f"1e{n}") for n in range(-323, 309)]:
        around = (math.nextafter(power, 0), power, math.nextafter(power, math.inf))
        yield "[" + ",".join(f"{value:.25e}" for value in around) + "]"
    for start in range(0, 0x10000, 0x100):
        yield '["' + "".join(f"\\u{unit:04X}" for unit in range(start, start + 0x100)) + '"]'


def chain(speller: Speller, values: list[str]) -> Iterator[str]:
    """Each value in an action that Python has sealed."""
    session, head = speller.id(), None
    for value in values:
        fields = {
            "action_id": speller.id(),
            "session_id": session,
            "actor": "differential",
            "decision": "route",
            "timestamp": "2026-03-04T10:30:00Z",
            "context_hash": "0" * 64,
            "hash_prev": head,
        }
        pairs = [(f'"{key}"', json.dumps(field)) for key, field in fields.items()]
        pairs.append(('"intent_metadata"', f'{{"value":{value}}}'))
        action = json.loads(speller.members(pairs))
        canonical = json.dumps(action, sort_keys=True, separators=(",", ":"))
        head = hashlib.sha256(canonical.encode()).hexdigest()
        yield speller.members([*pairs, ('"hash_self"', f'"{head}"')])


def run(command: list[str], lines: list[str]) -> str:
    done = subprocess.run(
        command, input="\n".join(lines).encode(), capture_output=True, check=False
    )
    output = (done.stdout + done.stderr).decode()
    if done.returncode != 0:
        sys.exit(f"{command} failed:\n{output[:3000]}")
    return output


def main(program: str, seed: str = "1", count: str = "10000") -> None:
    speller = Speller(int(seed))
    values = [*edges(), *(speller.value() for _ in range(int(count)))]

    output = run([program, "aap", "verify", "--strict"], list(chain(speller, values)))
    # A note would mean that some hash matched only in the verifier's second, unescaped form.
    if f"actions   {len(values)}\n" not in output or "note" in output:
        sys.exit(output)

    # The other direction: the kit hashes and seals, and Python checks.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chain.jsonl")
        requests = [f'{{"decision":"route","result":{value}}}' for value in values]
        run([program, "aap", "record", str(path), "--actor", "é🚀"], requests)
        for value, line in zip(values, path.read_text().splitlines(), strict=True):
            action = json.loads(line)
            if action["result_hash"] != hash_payload(json.loads(value)):
                sys.exit(f"the payload hashes differ for {value!a}")
            if action.pop("hash_self") != hash_payload(action):
                sys.exit(f"Python computes another hash_self for {line}")
    print(f"aap: {len(values)} values hash as in Python (seed {seed})")


if __name__ == "__main__":
    main(*sys.argv[1:])
