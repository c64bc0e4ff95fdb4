"""The workloads. Each file in this folder is a group of them, and defines `WORKLOADS`."""

import importlib
import pkgutil
from dataclasses import replace

from figures import HEADLINE
from workload import Workload

GROUPS = list(dict.fromkeys(HEADLINE + [module.name for module in pkgutil.iter_modules(__path__)]))

BY_NAME: dict[str, Workload] = {}
for _group in GROUPS:
    for _workload in importlib.import_module(f"workloads.{_group}").WORKLOADS:
        if _workload.name in BY_NAME:
            raise ValueError(f"two workloads are named {_workload.name}")
        BY_NAME[_workload.name] = replace(_workload, group=_group)
