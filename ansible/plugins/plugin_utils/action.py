"""The base of every action plugin here: it checks the options, asks calicogen, and reports."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action import ActionBase

from . import controller, options, protocol, values

Result = dict[str, Any]


class ModuleFailed(Exception):
    """A module that the action ran on the target failed; its result is the task's."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


class Action(ActionBase):  # type: ignore[misc]
    """Subclasses implement `act`. Their options are those that modules/NAME.py documents."""

    _supports_check_mode = True

    def act(self, arguments: dict[str, Any]) -> Result:
        """Do the task. `arguments` are plain data, with defaults, and `secrets` is complete."""
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        """Ansible's entry point."""
        result: Result = super().run(tmp, task_vars)
        self._task_vars = task_vars or {}
        self._diagnostics: list[protocol.Diagnostic] = []
        self._sent_binary: str | None = None
        try:
            result |= self.act(self._arguments())
        except protocol.Error as error:
            self._note(error.diagnostics)
            if error.result and (error.result.get("changed") or error.result.get("rolled_back")):
                result |= self.report(error.result)
            result |= {"failed": True, "msg": str(error)}
        except ModuleFailed as failure:
            result |= failure.result
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

        for found in self._diagnostics:
            if found.severity == "warning":
                self._display.warning(str(found), formatted=True)
        diagnostics = [dict(found) for found in self._diagnostics]
        return {"changed": False, "diagnostics": diagnostics} | result

    def ask_controller(self, op: str, fields: Mapping[str, object]) -> Any:
        """The result of an operation that needs nothing from the target.

        The target answers for a controller that cannot run calicogen, such as a Mac. `fields` are
        as for `ask_target`.
        """
        request = {name: value for name, value in fields.items() if name != "binary"}
        try:
            return self._accept(controller.ask(op, request))
        except controller.CannotRun as on_controller:
            self._display.v(f"Trying the target, since the controller failed: {on_controller}")
            try:
                return self.ask_target(op, fields)
            except controller.CannotRun:
                # Report the controller's error: fixing that one helps every target.
                raise on_controller from None

    def ask_target(self, op: str, fields: Mapping[str, object]) -> Any:
        """The result of an operation run on the task's host, under its `become` and `environment`.

        In check mode it is a dry run. A field `binary` names the calicogen to run there. Without
        it, one of the collection's version is looked for, and failing that the collection's own is
        sent along for this task.
        """
        request = {**fields, "dry_run": self._task.check_mode}
        binary = request.pop("binary", None) or self._sent_binary
        call: dict[str, object] = {"request": protocol.encode(op, request)}
        if binary:
            call["command"] = [binary]
        elif self._connection.transport == "local":
            call["command"] = controller.command()
        else:
            call["version"] = controller.VERSION

        reply = self.run_module("call", call)
        if "answer" not in reply:
            self._sent_binary = self._send_binary(reply["system"], reply["machine"])
            reply = self.run_module("call", call | {"command": [self._sent_binary]})
        return self._accept(protocol.decode(reply["answer"]))

    def write_files(
        self, dest: str, files: list[dict[str, Any]], secrets: list[str], **settings: object
    ) -> Result:
        """Write files under a folder on the target. modules/files.py has the settings."""
        payload = json.dumps({"files": files, "secrets": secrets})
        given = {name: value for name, value in settings.items() if value is not None}
        return self.run_module("files", {"dest": dest, "payload": payload, **given})

    def run_module(self, name: str, arguments: Mapping[str, object]) -> Result:
        """Run one of this collection's modules on the target. Its failure ends the task."""
        result: Result = self._execute_module(
            module_name=f"calicogen.calico.{name}",
            module_args=dict(arguments),
            task_vars=self._task_vars,
        )
        result.pop("invocation", None)
        if result.get("failed"):
            raise ModuleFailed(result)
        return result

    def report(self, outcome: Mapping[str, Any]) -> Result:
        """An operation's `changed`, `summary`, `diff` and the rest, as a task's result."""
        result = {name: value for name, value in outcome.items() if name not in ("diff", "dry_run")}
        if self._task.diff and outcome.get("diff"):
            result["diff"] = {"prepared": outcome["diff"] + outcome.get("summary", "")}
        return result

    def _arguments(self) -> dict[str, Any]:
        documented = options.documented_options(type(self).__module__.rpartition(".")[2])
        # Vault values are found first, since checking the options may convert them.
        given = values.request_fields(self._task.args)
        secrets = given.pop("secrets")
        checked = ArgumentSpecValidator(options.argument_spec(documented)).validate(given)
        if checked.error_messages:
            raise AnsibleActionFail("; ".join(checked.error_messages))

        arguments = {**checked.validated_parameters, "secrets": secrets}
        if "inventory" in documented:
            arguments["places"] = values.places(self._task.args)
        for name, option in documented.items():
            value = arguments.get(name)
            if value is None:
                continue
            if option["type"] == "path":
                arguments[name] = self._remote_expand_user(value)
            elif option["type"] == "str" and not isinstance(value, str):
                raise AnsibleActionFail(f"`{name}` must be a string: put {value} in quotes")
        return arguments

    def _accept(self, answer: protocol.Answer) -> Any:
        self._note(answer.warnings)
        return answer.result

    def _note(self, diagnostics: list[protocol.Diagnostic]) -> None:
        """Keep the findings that an earlier request of this task has not given already."""
        self._diagnostics += [found for found in diagnostics if found not in self._diagnostics]

    def _send_binary(self, system: str, machine: str) -> str:
        binary = controller.bundled_binary(system, machine)
        if not binary:
            raise controller.CannotRun(
                f"the target has no calicogen {controller.VERSION}, and this copy of the collection "
                f"has none for {system} on {machine}: install it there, "
                "name another with `binary`, or run the task with `delegate_to: localhost`"
            )
        folder = self._connection._shell.tmpdir or self._make_tmp_path()
        remote: str = self._connection._shell.join_path(folder, "calicogen")
        self._transfer_file(binary, remote)
        self._fixup_perms2((folder, remote), execute=True)
        return remote
