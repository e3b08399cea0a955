"""The file of one device's timings, which is written as each part is finished."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from reprolib import paths
from reprolib.study.devices import hardware
from reprolib.study.execution import one_thread
from reprolib.study.provenance import environment

Row = dict[str, object]


def measure(parts: Mapping[str, Callable[[], Iterable[Row]]], device: str) -> dict[str, Any]:
    """Parts that are not measured again stay, unless they are of other hardware."""
    path, now = paths.DATA / "benchmarks" / f"{device}.json", environment(device, hardware(device))
    results = json.loads(path.read_bytes()) if path.exists() else {"environment": now}
    if results["environment"]["hardware"] != now["hardware"]:
        results = {}
    for name, rows in parts.items():
        with one_thread():
            results |= {"environment": now, name: list(rows())}
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
        partial.replace(path)
        print(f"Wrote {name} to {path}", flush=True)
    return results
