"""Writes each task's result, by the task's name, to the file that RECORD_FILE names."""

import json
import os
from pathlib import Path

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "record"
    CALLBACK_NEEDS_ENABLED = True

    def __init__(self):
        super().__init__()
        self.results = {}

    def v2_runner_on_ok(self, result):
        self.results[result._task.name] = {**result._result, "failed": False}

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self.results[result._task.name] = {**result._result, "failed": True}

    def v2_playbook_on_stats(self, stats):
        Path(os.environ["RECORD_FILE"]).write_text(json.dumps(self.results, default=str))
