"""Prints, as JSON, what cloud-init makes of the user data on stdin. Its files go into the folder that is named.

Only its parsers, mergers and schema are called: no boot stage runs, and nothing is contacted.
"""

import json
import logging
import sys
import types

from cloudinit import handlers, helpers, user_data
from cloudinit.config import schema
from cloudinit.handlers import cloud_config


class Complaints(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        raise SystemExit("cloud-init complains: " + record.getMessage())


logging.getLogger().addHandler(Complaints(logging.WARNING))
paths = helpers.Paths({"cloud_dir": sys.argv[1]}, types.SimpleNamespace(get_instance_id=lambda: "test"))
merger = cloud_config.CloudConfigPartHandler(paths)
scripts: list[str] = []


def take(_data: None, name: str, payload: str, headers: dict[str, str]) -> None:
    if headers["Content-Type"] == "text/cloud-config":
        merger.handle_part(None, "text/cloud-config", name, payload, None, headers)
    else:
        scripts.append(payload)


handlers.walk(user_data.UserDataProcessor(paths).process(sys.stdin.buffer.read()), take, None)
schema.validate_cloudconfig_schema(merger.cloud_buf, schema.get_schema(), strict=True)
print(json.dumps({"Config": merger.cloud_buf, "Scripts": scripts}))
