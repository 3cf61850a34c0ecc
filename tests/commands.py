"""Runs a command in this process, which saves the second or two that a new one needs to start."""

import io
import logging
import os
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

import pytest
import structlog

from app.cli import main


def run_command(*arguments, environment, typed=None):
    """Call it from the main thread if the command handles signals, and outside any running event loop."""
    out, err = io.StringIO(), io.StringIO()
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, environment, clear=True))
        stack.enter_context(patch.object(sys, "argv", ["sameframe", *map(str, arguments)]))
        if typed is not None:
            stack.enter_context(patch.object(sys, "stdin", io.StringIO(typed)))
        stack.enter_context(redirect_stdout(out))
        stack.enter_context(redirect_stderr(err))
        # A command sets logging up for the whole process.
        stack.enter_context(patch.object(logging.root, "handlers", []))
        stack.callback(logging.root.setLevel, logging.root.level)
        stack.callback(logging.captureWarnings, False)
        stack.callback(structlog.reset_defaults)
        with pytest.raises(SystemExit) as stopped:
            main()
    return CompletedProcess(arguments, stopped.value.code, out.getvalue(), err.getvalue())
